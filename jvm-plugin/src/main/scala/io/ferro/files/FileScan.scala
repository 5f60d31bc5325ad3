package io.ferro.files

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.PartitionedFile

import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.runtime.Slot
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.record

/** The one scan. A format, or a table format, says which nodes it takes and how to decode their files. */
abstract class FileScan[P <: SparkPlan: ClassTag](notes: String) extends Operator[P](notes) {
  protected def source(node: P): TableSource

  /** A `ScanFormat` message, or throws `Unsupported`. */
  protected def format(node: P, fusion: Fusion): Message

  /** For a format that asks more of the JVM than `files` gives. */
  protected def slot(node: P, files: ScanSlot, tasks: Vector[Vector[PartitionedFile]]): Slot = files

  /** For a format whose columns are expressions of what it decodes. */
  protected def parse(node: P, decoded: Table): Table = decoded

  /** A slot whose parameters say which of a task's splits only Spark's reader may read. */
  protected def declined(node: P, tasks: Vector[Vector[PartitionedFile]]): Option[Slot] = None

  final override def lower(node: P, fusion: Fusion): Table = {
    val (table, decoding) = (source(node), format(node, fusion))
    val tasks =
      if (fusion.isTrial) Vector.empty else table.tasks(fusion.largeTasks, fusion.isBelowOddRows)
    val number = fusion.slot(slot(node, ScanSlot(table, tasks), tasks))
    val forSpark = declined(node, tasks).map(fusion.slot(_))
    val constants = table.constants.map(_.column)
    parse(node, FileScan.table(fusion, number, decoding, table.stored, constants, forSpark))
  }
}

object FileScan {

  /** The native operator. The slot's parameters are each task's splits. */
  def table(
      fusion: Fusion,
      slot: Int,
      format: Message,
      stored: Seq[Attribute],
      constants: Seq[Attribute],
      declined: Option[Int] = None): Table = {
    val types = constants.map(column => Types.translate(column.dataType))
    fusion.table(
      record(
        "scan",
        "slot" -> slot,
        "partition_types" -> types,
        "format" -> format,
        "declined" -> declined.map(Message.fromInt)),
      stored ++ constants)
  }
}
