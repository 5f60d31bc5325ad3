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
    if (!conf.subexpressionEliminationEnabled) None
    else {
      val computed = list.filter(mayFail)
      val equivalent = new EquivalentExpressions(conf.subexpressionEliminationSkipForShotcutExpr)
      computed.foreach(equivalent.addExprTree(_))
      equivalent.getCommonSubexpressions
        .filter(common => mayFail(common) && !computed.exists(startsWith(_, common)))
        .map(common => Or(IsNull(common), Literal.TrueLiteral): Expression)
        .reduceOption(And)
    }

  /** Whether evaluating `e` is certain to evaluate `part`. */
  private def startsWith(e: Expression, part: Expression): Boolean =
    e.semanticEquals(part) || (e match {
      case _: DivModLike | _: Pmod => startsWith(e.children.last, part)
      case _ => e.children.headOption.exists(startsWith(_, part))
    })
}
