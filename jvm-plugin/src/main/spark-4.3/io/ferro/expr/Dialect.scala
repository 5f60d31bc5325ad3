package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{CollectList, CollectSet}
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.joins.BaseJoinExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._

/** How Spark 4.3 differs from 4.1. */
object Dialect extends Spark4Dialect {
  override private[expr] def families: Seq[Family] = super.families :+ Rounding

  override private[expr] def truncationOverflow: OnError = OnError.Raise

  override def weighsPercentiles: Boolean = false

  override protected val refusal: PartialFunction[TreeNode[_], String] =
    difference.andThen(what => s"$what is not supported on Spark 4.3")

  private def difference: PartialFunction[TreeNode[_], String] = {
    // It has other formulas, goes by code points, or no longer wraps around.
    case e @ (_: Asinh | _: Acosh | _: Mask) => e.asInstanceOf[Expression].prettyName
    case e: Overlay if !Seq(e.pos, e.len).forall(isSmall) => "overlay at a computed position"
    case e: SubstringIndex if !isSmall(e.countExpr) => "substring_index with a computed count"
    case e: StringTranslate if mayHoldZero(e.replaceExpr) => "translate to computed characters"
    case e: Reverse if e.dataType == BinaryType => "reverse of binary"
    // It generates code for some lambdas, which treats -0.0 differently there.
    case e: HigherOrderFunction if e.exists(ordersZeros) => "sorting floats within a lambda"
    case e: CollectSet if hasFloats(e) => "a set of floats"
    case e: CollectSet if !e.ignoreNulls => "collect_set with RESPECT NULLS"
    case e: CollectList if !e.ignoreNulls => "collect_list with RESPECT NULLS"
    case join: BaseJoinExec if splitsFailingCondition(join) =>
      "a split join condition that may fail"
    case scan: FileSourceScanExec if scan.conf.getConf(SQLConf.ARCHIVE_FORMAT_READER_ENABLED) =>
      SQLConf.ARCHIVE_FORMAT_READER_ENABLED.key
  }

  private def mayHoldZero(e: Expression) = e match {
    case Literal(text: UTF8String, _) => text.getBytes.contains(0: Byte)
    case _ => true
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
