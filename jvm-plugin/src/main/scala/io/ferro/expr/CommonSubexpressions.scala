package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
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

  private def repeated(list: Seq[Expression], conf: SQLConf): Seq[Expression] =
    if (!conf.subexpressionEliminationEnabled) Nil
    else {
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
