package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.Cast
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{FixedLength, MaxLength, NoConstraint, StringType, StructType}

import io.ferro.wire.{Message, Unsupported}

abstract class Spark4Dialect extends SparkDialect {
  override private[expr] def families: Seq[Family] = Spark4Functions.families

  override protected def refusal: PartialFunction[TreeNode[_], String] = PartialFunction.empty

  override private[expr] def castVariant(e: Cast): Node = Variants.cast(e)

  override def variantParts(parts: StructType): Message = Variants.parts(parts).message

  override private[expr] def secondsOverflow: OnError = OnError.Null

  override private[expr] def constrain(value: Node, to: StringType, onError: OnError): Node =
    to.constraint match {
      case NoConstraint => value
      case MaxLength(length) => TextCasts.fit(value, length, pads = false, onError)
      case FixedLength(length) => TextCasts.fit(value, length, pads = true, onError)
    }

  override private[expr] def requireNormalizedMapKeys(): Unit = {
    val setting = SQLConf.DISABLE_MAP_KEY_NORMALIZATION
    if (SQLConf.get.getConf(setting)) throw Unsupported(s"${setting.key} is not supported")
  }
}
