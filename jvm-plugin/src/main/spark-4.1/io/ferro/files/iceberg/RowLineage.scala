package io.ferro.files.iceberg

import org.apache.iceberg.MetadataColumns.{LAST_UPDATED_SEQUENCE_NUMBER, ROW_ID, ROW_POSITION}
import org.apache.iceberg.types.Types.NestedField
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.LongType

/**
 * The lineage among a scan's `fields`. A file stores it only for rows that were copied. The others inherit the
 * file's first row id and sequence number, and a file without a first id has none at all.
 */
private final class RowLineage(fields: Seq[(Attribute, NestedField)]) {
  private val (id, updated) = (find(ROW_ID), find(LAST_UPDATED_SEQUENCE_NUMBER))
  private val Seq(firstId, sequence, place) =
    Seq("_first_row_id", "_sequence_number", ROW_POSITION.name).map(AttributeReference(
      _,
      LongType)())

  /** More columns to scan, under the ids of Iceberg's constants for a file. */
  def constants: Seq[(Attribute, NestedField)] =
    if (id.isEmpty && updated.isEmpty) Nil
    else Seq(firstId -> ROW_ID, sequence -> LAST_UPDATED_SEQUENCE_NUMBER)

  def position: Option[(Attribute, NestedField)] =
    Option.when(id.isDefined && find(ROW_POSITION).isEmpty)(place -> ROW_POSITION)

  /** An output column, from those that were scanned. */
  def value(column: Attribute): NamedExpression = {
    def orElse(inherited: Expression) =
      Alias(
        If(
          Or(IsNull(firstId), IsNull(inherited)),
          Literal(null, LongType),
          Coalesce(Seq(column, inherited))),
        column.name)()
    if (id.contains(column)) orElse(Add(firstId, find(ROW_POSITION).getOrElse(place)))
    else if (updated.contains(column)) orElse(sequence)
    else column
  }

  /** A scanned column, from the output of Iceberg's reader, such that `value` gives that output again. */
  def fromIceberg(column: Attribute): Expression =
    if (column == firstId) id.orElse(updated).get
    else if (column == sequence) updated.getOrElse(Literal(0L))
    else if (column == place) Literal(0L)
    else column

  private def find(wanted: NestedField) =
    fields.collectFirst { case (column, field) if field.fieldId == wanted.fieldId => column }
}

private object RowLineage {
  val Ids: Set[Int] = Set(ROW_ID.fieldId, LAST_UPDATED_SEQUENCE_NUMBER.fieldId)
}
