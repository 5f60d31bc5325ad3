package io.ferro.lower

import org.apache.spark.sql.catalyst.expressions.{ScalarSubquery => _, _}
import org.apache.spark.sql.catalyst.trees.TreePattern.{DYNAMIC_PRUNING_EXPRESSION, PLAN_EXPRESSION}
import org.apache.spark.sql.execution.{InSubqueryExec, ScalarSubquery}
import org.apache.spark.sql.types.{BinaryType, DataType}

/** Takes subqueries out of expressions. Native code only ever sees their results. */
object Subqueries {

  /** For a plan that is about to run, whose subqueries have finished. */
  def withResults(expression: Expression): Expression = replace(expression) {
    case Scalar(value) => Literal(value.eval(), value.dataType)
    case in: InSubqueryExec => InSet(withResults(in.child), in.values().get.toSet)
  }

  /** For a trial. A result stands as a column, so nothing is accepted for one value's sake. */
  def withStandIns(expression: Expression): Expression = replace(expression) {
    case BloomFilterMightContain(Scalar(_), value) =>
      BloomFilterMightContain(Literal(null, BinaryType), withStandIns(value))
    case Scalar(value) => StandIn(value.dataType)
    case in: InSubqueryExec => InSet(withStandIns(in.child), Set(null))
  }

  /** A column that no input has. */
  private[lower] object StandIn {
    def apply(dataType: DataType): Expression = BoundReference(-1, dataType, nullable = true)
    def unapply(column: BoundReference): Option[Expression] = Some(column).filter(_.ordinal < 0)
  }

  private def replace(e: Expression)(rule: PartialFunction[Expression, Expression]): Expression =
    e match {
      case _ if !e.containsAnyPattern(PLAN_EXPRESSION, DYNAMIC_PRUNING_EXPRESSION) => e
      case DynamicPruningExpression(child) => replace(child)(rule)
      case _ => rule.applyOrElse(e, (_: Expression).mapChildren(replace(_)(rule)))
    }

  /** A scalar subquery, or one field of the struct into which Spark merges several. */
  private object Scalar {
    def unapply(expression: Expression): Option[Expression] = expression match {
      case _: ScalarSubquery | GetStructField(Scalar(_), _, _) => Some(expression)
      case _ => None
    }
  }
}
