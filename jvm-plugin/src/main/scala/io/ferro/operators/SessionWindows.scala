package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.Max
import org.apache.spark.sql.execution.aggregate.UpdatingSessionsExec

import io.ferro.lower.{Fusion, InputOrder, Operator, Table}
import io.ferro.operators.WindowBuilder.{EarlierRows, UpToThisRow, WholePartition}
import io.ferro.wire.Unsupported

/** Session windows. Spark gives each row one of its own, and those that overlap become one. */
private object SessionWindows
    extends Operator[UpdatingSessionsExec]("`session_window` with a `DISTINCT` aggregate.") {

  val Height = 11

  override def height(node: UpdatingSessionsExec): Int = Height
  override def inputOrder(node: UpdatingSessionsExec): InputOrder = InputOrder.Needed

  override def lower(node: UpdatingSessionsExec, fusion: Fusion): Table =
    merged(fusion.input(node.child), node.groupingExpression, node.sessionExpression)

  /** The rows, which are sorted by their other keys and their session, with the merged sessions. */
  def merged(rows: Table, grouping: Seq[NamedExpression], session: NamedExpression): Table = {
    val keys = grouping.filter(_.exprId != session.exprId).map(_.toAttribute)
    if (keys.exists(key => Collections.hasFloats(key.dataType)))
      throw Unsupported("sessions by a float are not supported")

    def withLatest(source: Table, keys: Seq[Expression], time: Expression, frame: WindowFrame) = {
      val window = new WindowBuilder(source, keys, Nil)
      window.appending(Seq(Alias(window.add(Max(time).toAggregateExpression(), frame), "time")()))
    }
    val start = GetStructField(session.toAttribute, 0)
    val end = GetStructField(session.toAttribute, 1)
    val reached = withLatest(rows, keys, end, EarlierRows)
    val continues = LessThanOrEqual(start, reached.columns.last)
    val opening = If(continues, Literal(null, start.dataType), start)
    val started = withLatest(reached, keys, opening, UpToThisRow)
    val ended = withLatest(started, keys :+ started.columns.last, end, WholePartition)

    val whole = CreateNamedStruct(
      Seq(Literal("start"), started.columns.last, Literal("end"), ended.columns.last))
    val columns = rows.columns.indices.map { at =>
      if (rows.columns(at).exprId == session.exprId) whole else rows.column(at)
    }
    ended.project(columns).named(rows.columns)
  }
}
