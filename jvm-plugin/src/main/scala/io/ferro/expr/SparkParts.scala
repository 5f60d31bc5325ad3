package io.ferro.expr

import scala.collection.mutable.ArrayBuffer
import scala.util.control.NonFatal

import org.apache.spark.SparkEnv
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext

import io.ferro.expr.Reach.{conditionsToReach, evaluationOrder}
import io.ferro.wire.{Types, Unsupported}

/**
 * An expression that Spark evaluates within one of Ferro's operators.
 *
 * @param guard
 *   true for the rows on which Spark's own code would reach it, and never null
 */
final case class SparkPart(expression: Expression, guard: Option[Expression], reason: String) {

  /**
   * Spark generates code on the driver, where a bad constant fails before any row does, and sends
   * tasks only that code. Ferro sends the expression, which a session variable does not allow.
   */
  def requireSendable(): Unit =
    try {
      expression.genCode(new CodegenContext)
      SparkEnv.get.closureSerializer.newInstance().serialize(expression)
    } catch {
      case NonFatal(error) =>
        throw Unsupported(s"$reason, and it cannot be sent to a task: ${error.getClass.getName}")
    }
}

/**
 * Cuts out of bound expressions what the kernels lack. Each part becomes a column after the `width`
 * input columns, which the rest, and the guards of later parts, read in its place.
 *
 * A part reads only input columns. It is the smallest subtree whose type Ferro can hold and for
 * which it is known exactly which rows reach it. So a lambda's body goes with its function, and a
 * collated string with the comparison that uses it.
 */
final class SparkParts(width: Int) {
  import SparkParts._

  private val parts = ArrayBuffer.empty[SparkPart]

  def all: Seq[SparkPart] = parts.toVector

  /** Like `Translator.translate`, which also says why if no cut helps. */
  def translate(bound: Expression): Node =
    try Translator.translate(bound)
    catch {
      case Unsupported(reason) =>
        Translator.checkSize(bound)
        val before = parts.length
        val rest = cut(bound, None, reason)
        if (parts.length - before <= MaxParts) Translator.translate(rest)
        else {
          parts.dropRightInPlace(parts.length - before)
          Translator.translate(handOver(bound, None, reason))
        }
    }

  /** `e` with columns for its parts or, if that does not help, `e` itself. */
  private def cut(e: Expression, guard: Option[Expression], reason: String): Expression = {
    val before = parts.length
    val children = e.children.toArray
    for (position <- evaluationOrder(e); childReason <- refusal(children(position))) {
      val conditions = guard ++ conditionsToReach(e, children.take(position).toSeq)
      val reached = conditions.reduceOption(And)
      if (parts.length - before <= MaxParts && reached.forall(canGuard))
        children(position) = cut(children(position), reached, childReason)
    }
    val rest = e.withNewChildren(children.toIndexedSeq)
    refusal(rest).fold(rest) { ownReason =>
      val helped = parts.length > before
      parts.dropRightInPlace(parts.length - before)
      handOver(e, guard, if (helped) ownReason else reason)
    }
  }

  private def handOver(e: Expression, guard: Option[Expression], reason: String): Expression =
    if (!canStandAlone(e)) e
    else {
      def serves(part: SparkPart) =
        part.expression.semanticEquals(e) && part.expression.dataType == e.dataType &&
          (part.guard.isEmpty || part.guard == guard)
      if (!parts.exists(serves)) parts += SparkPart(e, guard, reason)
      BoundReference(width + parts.indexWhere(serves), e.dataType, e.nullable)
    }
}

object SparkParts {

  /** Each may cost a trip to the JVM, so Spark evaluates all of an expression that has more. */
  val MaxParts = 8

  /** Why the kernels cannot evaluate all of `e`. */
  private def refusal(e: Expression): Option[String] = reasonOf(Translator.translate(e))

  private def canGuard(e: Expression) = reasonOf(Translator.translateWholly(e)).isEmpty

  private def reasonOf(attempt: => Any): Option[String] =
    try { attempt; None }
    catch { case Unsupported(reason) => Some(reason) }

  /** What is not deterministic depends on the rows before, and Ferro may evaluate a row twice. */
  private def canStandAlone(e: Expression): Boolean =
    e.deterministic && !e.isInstanceOf[LambdaFunction] && !e.exists(_.isInstanceOf[Unevaluable]) &&
      reasonOf(Types.translate(e.dataType)).isEmpty
}
