package io.ferro.lower

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{BooleanType, DataType}

import io.ferro.expr.OrderKey.sortable
import io.ferro.runtime.Slot
import io.ferro.wire.Message
import io.ferro.wire.Message.{fromInt, record, struct}

/**
 * A native operator and the names of its columns. Each method puts another operator on top.
 * Expressions may name a column by its attribute or, with a `BoundReference`, by its position.
 */
final class Table(fusion: Fusion, val operator: Message, val columns: Seq[Attribute]) {

  /** An operator with one input, and the same columns as that input. */
  def followedBy(name: String, fields: (String, Message)*): Table =
    fusion.table(record(name, ("input" -> operator) +: fields: _*), columns)

  def named(newColumns: Seq[Attribute]): Table = fusion.table(operator, newColumns)

  def column(position: Int): Expression =
    BoundReference(position, columns(position).dataType, columns(position).nullable)

  def expressions(list: Seq[Expression]): Message = fusion.expressions(list, columns)

  def project(list: Seq[Expression]): Table = {
    val changesNothing = list.corresponds(columns.indices) {
      case (column: Attribute, i) => column.exprId == columns(i).exprId
      case (other, i) => positionOf(other).contains(i)
    }
    val result = if (changesNothing) this else followedBy("project", "columns" -> expressions(list))
    result.named(list.map(Table.nameOf))
  }

  /** The first `count` columns. */
  def keep(count: Int): Table = project((0 until count).map(column)).named(columns.take(count))

  def filter(condition: Expression): Table =
    followedBy("filter", "condition" -> expressions(Seq(condition)))

  /** Appends what the `Generator`s of `slot` give in the rows that pass `guard`, and null elsewhere. */
  def draw(drawn: Seq[Attribute], guard: Option[Expression])(slot: => Slot): Table = {
    val inputs = new Inputs(this)
    val mask = guard.map(inputs.positionOf).map(fromInt)
    val guarded = inputs.table
    guarded.followedBy("draw", "guard" -> mask, "slot" -> fusion.slot(slot))
      .named(guarded.columns ++ drawn)
  }

  /** The same for expressions that Spark evaluates once for each such row, in order. */
  def ask(generators: Seq[NamedExpression], guard: Option[Expression]): Table = {
    val inputs = new Inputs(this)
    val mask = guard.map(inputs.positionOf).map(BoundReference(_, BooleanType, nullable = true))
    val call = SparkCalls.message(generators, mask, None)(fusion.slot(_))
    val guarded = inputs.table
    guarded.followedBy("ask", "call" -> call).named(
      guarded.columns ++ generators.map(_.toAttribute))
  }

  /** Appends what `slot` gives for `arguments` in the rows that pass `guard`, and null elsewhere. */
  def ask(arguments: Seq[Attribute], guard: Expression, result: DataType)(slot: => Slot): Table = {
    val reached = BindReferences.bindReference(guard, AttributeSeq(columns))
    val call =
      SparkCalls.trip(fusion.slot(slot), arguments.flatMap(positionOf), Some(reached), Seq(result))
    followedBy("ask", "call" -> call).named(columns :+ Table.newColumn(result))
  }

  /** The same rows, after `slot` has seen some columns of those that pass `guard`. */
  def tell(positions: Seq[Int], guard: Option[Expression])(slot: => Slot): Table = {
    val reached = guard.map(it =>
      BindReferences.bindReference[Expression](
        Coalesce(Seq(it, Literal(false))),
        AttributeSeq(columns)))
    followedBy("ask", "call" -> SparkCalls.trip(fusion.slot(slot), positions, reached, Nil))
  }

  /** The same rows. Each metric grows by the number of those that pass its condition. */
  def count(conditions: Seq[(Expression, SQLMetric)]): Table = {
    val inputs = new Inputs(this)
    val counts = conditions.toVector.map { case (condition, metric) =>
      val mark = If(condition, Literal(true), Literal(null, BooleanType))
      Message.fromSeq(Seq(inputs.positionOf(mark), fusion.countFor(metric)).map(fromInt))
    }
    inputs.table.followedBy("count", "counts" -> counts).keep(columns.length)
  }

  def sort(order: Seq[SortOrder], limit: Option[Int] = None): Table = {
    val inputs = new Inputs(this)
    val keys = order.map(key => Table.sortKey(key, inputs.positionOf(sortable(key.child))))
    inputs.table
      .followedBy("sort", "keys" -> keys, "limit" -> limit.map(fromInt))
      .keep(columns.length)
  }

  /** Rows `offset` until `end`. As in Spark's plans, a negative `end` means that there is none. */
  def slice(offset: Int, end: Int): Table =
    if (offset == 0 && end < 0) this
    else {
      val limit = Option.when(end >= 0)(fromInt((end - offset).max(0)))
      followedBy("limit", "offset" -> offset, "limit" -> limit)
    }

  /** Where `expression` is, if it is just a column. */
  private[lower] def positionOf(expression: Expression): Option[Int] = expression match {
    case bound: BoundReference => Some(bound.ordinal)
    case attribute: Attribute =>
      Some(columns.indexWhere(_.exprId == attribute.exprId)).filter(_ >= 0)
    case alias: Alias => positionOf(alias.child)
    case _ => None
  }
}

object Table {
  def types(columns: Seq[Attribute]): Array[DataType] = columns.iterator.map(_.dataType).toArray

  def newColumn(dataType: DataType, nullable: Boolean = true): Attribute =
    AttributeReference("column", dataType, nullable)()

  def sortKey(order: SortOrder, column: Int): Message = struct(
    "column" -> column,
    "descending" -> (order.direction == Descending),
    "nulls_first" -> (order.nullOrdering == NullsFirst))

  private def nameOf(expression: Expression): Attribute = expression match {
    case named: NamedExpression => named.toAttribute
    case other => newColumn(other.dataType, other.nullable)
  }
}

/** Native keys and arguments are plain columns. This appends the ones that must be computed. */
final class Inputs(source: Table) {
  private val computed = ArrayBuffer.empty[Expression]

  def positionOf(expression: Expression): Int = source.positionOf(expression).getOrElse {
    if (!computed.contains(expression)) computed += expression
    source.columns.length + computed.indexOf(expression)
  }

  def computedColumns: Int = computed.length

  /** The source's columns, then every expression that was asked for until now. */
  def table: Table =
    if (computed.isEmpty) source
    else {
      val names = source.columns ++ computed.map(e => Table.newColumn(e.dataType, e.nullable))
      source.project(source.columns.indices.map(source.column) ++ computed).named(names)
    }
}
