package io.ferro.operators

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

import io.ferro.expr.Reach
import io.ferro.lower.Postponed
import io.ferro.wire.Unsupported

/** Makes columns of the functions whose values depend on a row's place in its task, and does the work of [[Counter]]s. */
private final class Draws(input: Postponed) {
  private var drawn = input
  private val unguarded = ArrayBuffer.empty[Draw]
  private val counted = ArrayBuffer.empty[(Expression, SQLMetric)]

  /** `e`, reading a new column of `rows` for each such function whose rows are known exactly. */
  def lift(e: Expression): Expression =
    if (e.deterministic) e
    else lift(e.transformUp { case id: SparkPartitionID => draw(id, None) }, Some(Nil))

  /** `conditions` are those for reaching `e`, if they are known. */
  private def lift(e: Expression, conditions: Option[Seq[Expression]]): Expression = e match {
    case _ if e.deterministic => e
    case _: LambdaFunction => e
    // These got their seed from Spark, so no value belongs to a particular row.
    case Rand(_, true) | Randn(_, true) | _: Uuid =>
      draw(e, conditions.flatMap(_.reduceOption(And)))
    case _: Rand | _: Randn | _: MonotonicallyIncreasingID =>
      conditions.fold(e)(known => draw(e, known.reduceOption(And)))
    case Counter(value, own, metric) if conditions.isDefined =>
      counted += (conditions.get ++ own).reduceOption(And).getOrElse(Literal(true)) -> metric
      lift(value, conditions)
    case _ =>
      val children = e.children.toArray
      for (at <- children.indices if !children(at).deterministic) {
        val own = Reach.conditionsToReach(e, children.take(at).toSeq)
        children(at) =
          lift(children(at), conditions.filter(_ => Reach.isCertain(e, at)).map(_ ++ own))
      }
      e.withNewChildren(children.toIndexedSeq)
  }

  /** The input, with all that has been drawn. */
  def rows: Postponed = {
    if (unguarded.nonEmpty) drawn = drawn.map(Draw.append(_, unguarded.toVector, None))
    unguarded.clear()
    drawn
  }

  /** The same, once all expressions are lifted. Its rows have been counted. */
  def finished: Postponed =
    if (counted.isEmpty) rows
    else rows.computeFor(counted.map(_._1).toSeq).map(_.count(counted.toSeq))

  /** Nothing reads the value in the rows that fail the guard. */
  private def draw(function: Expression, guard: Option[Expression]): Expression = {
    val made = Draw.of(function)
    if (guard.isEmpty) unguarded += made
    else drawn = rows.computeFor(guard.toSeq).map(Draw.append(_, Seq(made), guard))
    made.value
  }
}

private object Draws {
  private val MostConditional = 12

  /** The most native operators that a node's draws take: a guard, the draw and a filter for each. */
  def height(node: SparkPlan): Int =
    3 * conditional(node) + (if (node.expressions.forall(_.deterministic)) 0 else 5)

  def check(node: SparkPlan): Unit =
    if (conditional(node) > MostConditional)
      throw Unsupported(s"it has more than $MostConditional random values under conditions")

  private def conditional(node: SparkPlan) = node.expressions.filterNot(_.deterministic).map { e =>
    val branches = e.exists(part => part.isInstanceOf[Predicate] || part.nullable)
    if (branches)
      e.collect { case it: Nondeterministic if Counter.unapply(it).isEmpty => it }.length
    else 0
  }.sum
}
