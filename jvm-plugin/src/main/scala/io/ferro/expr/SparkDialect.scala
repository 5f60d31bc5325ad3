package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.{Cast, Expression, Literal}
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction
import org.apache.spark.sql.catalyst.trees.TreeNode
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.types.{DoubleType, FloatType, StringType, StructType}

import io.ferro.wire.{Message, Types, Unsupported}

/** Where versions of Spark answer differently. Each version's folder has its `Dialect`. */
abstract class SparkDialect {

  /** Further rules, which take the place of a shared rule for the same class. */
  private[expr] def families: Seq[Family]

  /** Why an expression or an operator would not give this version's answer. */
  protected def refusal: PartialFunction[TreeNode[_], String]

  private[expr] def castVariant(e: Cast): Node = throw Unsupported("this Spark has no variants")

  /** An `Expr` of the variant in column 0, for a struct whose fields name paths within it. */
  def variantParts(parts: StructType): Message = throw Unsupported("this Spark has no variants")

  /** For a cast, without ANSI, of a timestamp to an integer that is too narrow. */
  private[expr] def secondsOverflow: OnError

  /** For `date_trunc` to a second or less, of the earliest timestamps. */
  private[expr] def truncationOverflow: OnError = OnError.Wrap

  /** Whether `-x` keeps only 34 digits of a decimal, as Scala 2.13's `BigDecimal` does. */
  private[expr] def roundsNegation: Boolean = true

  /** What the parser of timestamps is given for a cast's text. */
  private[expr] def timestampText(text: Node): Node = text

  /** Whether a percentile is a weighted sum of its neighbours, or else a step from the lower. */
  def weighsPercentiles: Boolean = true

  /** Jackson takes a document with a longer name for malformed. */
  private[expr] def longestJsonName: Int = 50000

  /** `value` within the length, if any, of a cast's type. */
  private[expr] def constrain(value: Node, to: StringType, onError: OnError): Node

  /** Refuses unless a map's key -0.0 becomes 0.0. */
  private[expr] def requireNormalizedMapKeys(): Unit

  /** Refuses unless the last part of a limited split into characters has all the rest. */
  private[expr] def requireWholeSplits(): Unit

  final def check(node: TreeNode[_]): Unit =
    refusal.lift(node).foreach(reason => throw Unsupported(reason))

  /** Checks its aggregate functions too, which no rule translates. */
  final def checkOperator(operator: SparkPlan): Unit = {
    check(operator)
    operator.expressions.flatMap(_.collect { case f: AggregateFunction => f }).foreach(check)
  }

  /** A constant that no sum of positions overflows with. */
  protected final def isSmall(e: Expression): Boolean = e match {
    case Literal(value: Int, _) => value.toLong.abs < (1 << 30)
    case _ => false
  }

  protected final def hasFloats(e: Expression): Boolean =
    Types.parts(e.dataType).exists(part => part == FloatType || part == DoubleType)
}
