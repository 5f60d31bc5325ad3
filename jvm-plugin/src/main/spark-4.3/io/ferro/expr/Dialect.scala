package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.expr.Node._

/** How Spark 4.3 differs from 4.2. */
object Dialect extends Spark42Dialect("4.3") {
  override private[expr] def families: Seq[Family] = super.families :+ Rounding

  override def weighsPercentiles: Boolean = false

  override protected def difference: PartialFunction[TreeNode[_], String] =
    super.difference.orElse {
      // It generates code for some lambdas, which treats -0.0 differently there.
      case e: HigherOrderFunction if e.exists(ordersZeros) => "sorting floats within a lambda"
      case join: BaseJoinExec if splitsFailingCondition(join) =>
        "a split join condition that may fail"
      case scan: FileSourceScanExec if scan.conf.getConf(SQLConf.ARCHIVE_FORMAT_READER_ENABLED) =>
        SQLConf.ARCHIVE_FORMAT_READER_ENABLED.key
    }

  private def ordersZeros(e: Expression) = e match {
    case sort: SortArray => hasFloats(sort)
    case map: CreateMap => map.keys.exists(hasFloats)
    case _ => false
  }

  private def splitsFailingCondition(join: BaseJoinExec) =
    join.conf.splitStreamedSideJoinCondition && join.condition.exists(Failures.mayFail)

  /** Under ANSI, a double that is too large for a `BIGINT` is an error. */
  private object Rounding extends Family("Rounding and mathematics") {
    rule[Floor]()(e => whole("floor", e, e.failOnError))
    rule[Ceil]()(e => whole("ceiling", e, e.failOnError))

    private def whole(rounding: String, e: UnaryExpression, ansi: Boolean): Node =
      if (!ansi || e.child.dataType != DoubleType) MathFunctions.whole(rounding)(e)
      else
        let(MathFunctions.math(rounding, e.child)) { x =>
          val limit = Long.MaxValue.toDouble
          val isOutside =
            or(compare("less", x, double(-limit)), compare("greater_or_equal", x, double(limit)))
          val overflows = and(isOutside, not(equal(x, double(Double.NaN))))
          caseWhen(overflows -> raise(LongType))(convert(x, LongType, OnError.Wrap))
        }
  }
}
