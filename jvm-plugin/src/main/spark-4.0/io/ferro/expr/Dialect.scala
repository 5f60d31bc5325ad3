package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.{Cast, MapZipWith}
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.types.{DecimalType, TimestampType}

import io.ferro.wire.Unsupported

/** How Spark 4.0 differs from 4.1. */
object Dialect extends Spark4Dialect {
  override private[expr] def requireWholeSplits(): Unit =
    throw Unsupported(reason("an empty delimiter"))

  override protected val refusal: PartialFunction[TreeNode[_], String] = {
    // It goes by way of a double.
    case Cast(from, _: DecimalType, _, _) if from.dataType == TimestampType =>
      reason("a cast from TIMESTAMP to DECIMAL")
    case NullIndex() => reason(NullIndex.Text)
    // It tells one NaN from another.
    case e: MapZipWith if hasFloats(e.left) => reason("map_zip_with of floats")
  }

  private def reason(what: String) = s"$what is not supported on Spark 4.0"
}
