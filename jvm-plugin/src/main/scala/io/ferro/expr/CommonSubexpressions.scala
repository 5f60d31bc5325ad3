package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{
  AggregateExpression,
  DeclarativeAggregate
}
import org.apache.spark.sql.internal.SQLConf

import io.ferro.expr.Failures.mayFail

/**
 * Spark computes what a projection repeats once and first. So in `d <> 0 AND n / d > 1 AND n / d < 5`
 * the guard does not shield the division, although it would shield a single one.
 */
object CommonSubexpressions {

  /** A condition that is always true, and raises where Spark does but `list` alone might not. */
  def check(list: Seq[Expression], conf: SQLConf): Option[Expression] =
    forcing(repeated(list, conf), list.filter(mayFail))

  /** The same for each conjunct of a filter that computes what it repeats before the first use. */
  def checkEach(conjuncts: Seq[Expression], conf: SQLConf): Seq[Option[Expression]] = {
    val byFirstUse = repeated(conjuncts, conf).groupBy { common =>
      conjuncts.indexWhere(_.exists(_.semanticEquals(common)))
    }
    conjuncts.indices.map(i => forcing(byFirstUse.getOrElse(i, Nil), Seq(conjuncts(i))))
  }

  /** The same for an aggregate's generated code, which does so outside its functions' `FILTER`s. */
  def checkUpdates(aggregates: Seq[AggregateExpression], conf: SQLConf): Option[Expression] = {
    val functions = aggregates.map(_.aggregateFunction).collect { case f: DeclarativeAggregate =>
      f
    }
    val arguments = functions.flatMap(_.children).filter(mayFail)
    val common =
      if (arguments.isEmpty) Nil else shared(functions.flatMap(_.updateExpressions), conf)
    val inputs = aggregates.filter(_.filter.isEmpty).flatMap(_.aggregateFunction.children.take(1))
    forcing(common.filter(part => arguments.exists(_.exists(_.semanticEquals(part)))), inputs)
  }

  private def repeated(list: Seq[Expression], conf: SQLConf): Seq[Expression] =
    if (conf.subexpressionEliminationEnabled) shared(list, conf) else Nil

  private def shared(list: Seq[Expression], conf: SQLConf): Seq[Expression] = {
    val equivalent = new EquivalentExpressions(conf.subexpressionEliminationSkipForShotcutExpr)
    list.filter(mayFail).foreach(equivalent.addExprTree(_))
    equivalent.getCommonSubexpressions.filter(mayFail)
  }

  private def forcing(repeated: Seq[Expression], computed: Seq[Expression]): Option[Expression] =
    repeated
      .filterNot(common => computed.exists(startsWith(_, common)))
      .map(common => Or(IsNull(common), Literal.TrueLiteral): Expression)
      .reduceOption(And)

  /** Whether evaluating `e` is certain to evaluate `part`. */
  private def startsWith(e: Expression, part: Expression): Boolean =
    e.semanticEquals(part) || (e match {
      case _: DivModLike | _: Pmod => startsWith(e.children.last, part)
      case _ => e.children.headOption.exists(startsWith(_, part))
    })
}
