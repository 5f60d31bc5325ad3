package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{CollectList, CollectSet}
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.types.BinaryType
import org.apache.spark.unsafe.types.UTF8String

/** How Spark 4.2 differs from 4.1. */
abstract class Spark42Dialect(version: String) extends Spark41Dialect {
  override private[expr] def truncationOverflow: OnError = OnError.Raise

  final override protected lazy val refusal: PartialFunction[TreeNode[_], String] =
    difference.andThen(what => s"$what is not supported on Spark $version")

  protected def difference: PartialFunction[TreeNode[_], String] = {
    // It has other formulas.
    case e @ (_: Asinh | _: Acosh) => e.asInstanceOf[Expression].prettyName
    // It goes by code points, or no longer wraps around.
    case _: Mask => "mask"
    case e: Overlay if !Seq(e.pos, e.len).forall(isSmall) => "overlay at a computed position"
    case e: SubstringIndex if !isSmall(e.countExpr) => "substring_index with a computed count"
    case e: StringTranslate if mayHoldZero(e.replaceExpr) => "translate to computed characters"
    case e: Reverse if e.dataType == BinaryType => "reverse of binary"
    case e: CollectSet if hasFloats(e) => "a set of floats"
    case e: CollectSet if !e.ignoreNulls => "collect_set with RESPECT NULLS"
    case e: CollectList if !e.ignoreNulls => "collect_list with RESPECT NULLS"
  }

  private def mayHoldZero(e: Expression) = e match {
    case Literal(text: UTF8String, _) => text.getBytes.contains(0: Byte)
    case _ => true
  }
}
