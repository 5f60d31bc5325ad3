package io.ferro.lower

import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}

/**
 * A node's output, of which the columns in `pending` have not been computed yet.
 *
 * Spark's generated code computes a projected column where it is first used. So a row that a
 * filter, a broadcast join or a limit drops before then cannot fail, and Ferro has to wait as long.
 *
 * `table` has the other columns under their own names, and the inputs of `pending` under new ones.
 */
final case class Postponed(table: Table, pending: Seq[Alias] = Nil) {

  def map(change: Table => Table): Postponed = copy(change(table))

  /** Computes the pending columns that `users` read. */
  def computeFor(users: Seq[Expression]): Postponed = {
    val needed = AttributeSet(users)
    val (now, later) = pending.partition(needed.contains)
    if (now.isEmpty) this else Postponed(table.project(table.columns ++ now), later)
  }

  /** Projects, but leaves pending whatever is not just a column. */
  def project(list: Seq[NamedExpression]): Postponed = {
    val input = computeFor(list.filterNot(_.isInstanceOf[Attribute]))
    val (waiting, ready) = list.map(input.definition).partitionMap {
      case alias: Alias if !alias.child.isInstanceOf[Attribute] => Left(alias)
      case column => Right(column)
    }
    // New names, because a join above may have the same source columns on its other side.
    val hidden = AttributeSet(waiting).toSeq.map(source => source -> Alias(source, source.name)())
    val renamed = AttributeMap(hidden.map { case (source, alias) => source -> alias.toAttribute })
    Postponed(
      input.table.project(ready ++ hidden.map(_._2)),
      waiting.map(_.transformUp { case source: Attribute => renamed(source) }.asInstanceOf[Alias]))
  }

  /** Exactly the columns of `output`, all computed. */
  def finish(output: Seq[Attribute]): Table = table.project(output.map(definition))

  private def definition(column: NamedExpression): NamedExpression =
    pending.find(_.exprId == column.exprId).getOrElse(column)
}
