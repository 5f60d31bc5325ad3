package io.ferro.runtime

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.types.DataType

/** The value of a Ferro broadcast. An executor reads it once, and keeps it under `id`. */
trait Relation {
  def id: Long
  def rowCount: Long
  def sizeInBytes: Long

  /** How tasks get the rows. */
  def slot: Slot

  /** On the driver. The iterator reuses its rows. */
  def rows(types: Array[DataType]): Iterator[UnsafeRow]
}
