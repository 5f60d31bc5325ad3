package io.ferro.lower

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.types.DataType

import io.ferro.expr.{SparkPart, Translator}
import io.ferro.runtime.{Slot, SparkCallMetrics, SparkCallSlot}
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.{fromInt, struct}

/** The trips to the JVM for the parts that Spark evaluates, and what a plan says of them. */
object SparkCalls {
  private val Tag = TreeNodeTag[Seq[SparkPart]]("ferro.sparkParts")
  private val OddRows = TreeNodeTag[Unit]("ferro.oddRows")

  /** The parts of a Gpu node's expressions, with their columns by name. */
  def of(node: SparkPlan): Seq[SparkPart] = node.getTagValue(Tag).getOrElse(Nil)

  /** Whether the node only hands rows to Python, which has metrics of its own. */
  def areInPython(node: SparkPlan): Boolean = of(node).exists(_.expression.isInstanceOf[PythonUDF])

  /** Whether any of its rows could be odd. */
  def leavesRows(node: SparkPlan): Boolean = node.getTagValue(OddRows).isDefined

  def mark(node: SparkPlan, parts: Seq[SparkPart], leavesRows: Boolean): Unit = {
    if (parts.nonEmpty) node.setTagValue(Tag, parts)
    if (leavesRows) node.setTagValue(OddRows, ())
  }

  def describe(node: SparkPlan): Seq[String] =
    of(node).map(part => s"${part.expression}: ${part.reason}").distinct

  def withNames(part: SparkPart, columns: Seq[Attribute]): SparkPart =
    part.copy(expression = part.expression.transformUp {
      case Subqueries.StandIn(value) => PrettyAttribute("subquery", value.dataType)
      case column: BoundReference => columns(column.ordinal)
    })

  /** A `SparkCall` for each run of parts that the same rows reach. */
  def messages(parts: Seq[SparkPart], metrics: Option[SparkCallMetrics])(
      number: Slot => Int): Seq[Message] =
    Iterator.unfold(parts) { rest =>
      rest.headOption.map { first =>
        val (run, later) = rest.span(_.guard == first.guard)
        (message(run.map(_.expression), first.guard, metrics)(number), later)
      }
    }.toVector

  /** A `SparkCall` of bound expressions. */
  def message(
      expressions: Seq[Expression],
      guard: Option[Expression],
      metrics: Option[SparkCallMetrics])(
      number: Slot => Int): Message = {
    val reads = expressions
      .flatMap(_.collect { case column: BoundReference => column })
      .distinctBy(_.ordinal)
    val renumbered = expressions.map(_.transformUp { case column: BoundReference =>
      column.copy(ordinal = reads.indexWhere(_.ordinal == column.ordinal))
    })
    val slot = number(new SparkCallSlot(renumbered, reads.map(_.dataType).toArray, metrics))
    trip(slot, reads.map(_.ordinal), guard, expressions.map(_.dataType))
  }

  /** A `SparkCall` that sends a slot the columns `reads`. */
  def trip(slot: Int, reads: Seq[Int], guard: Option[Expression], results: Seq[DataType]): Message =
    struct(
      "slot" -> slot,
      "guard" -> guard.map(Translator.translateWholly(_).message),
      "reads" -> reads.map(fromInt),
      "types" -> results.map(Types.translate))
}
