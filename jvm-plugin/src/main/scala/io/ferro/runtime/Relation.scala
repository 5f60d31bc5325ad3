package io.ferro.runtime

import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.types.DataType

import io.ferro.batch.{PackedBatch, RowReader}
import io.ferro.jni.Native

/** The value of a Ferro broadcast. An executor reads it once, and keeps it under `id`. */
trait Relation {
  def id: Long
  def rowCount: Long
  def sizeInBytes: Long

  /** How tasks get the rows of `broadcast`, whose value this is. */
  def slot(broadcast: Broadcast[Relation]): Slot

  /** On the driver. The iterator reuses its rows. */
  def rows(types: Array[DataType]): Iterator[UnsafeRow]
}

/** Rows that the driver has collected. Spark's block manager closes the value when it drops it. */
final class PackedRelation(val batches: Array[Array[Byte]])
    extends Relation
    with Serializable
    with AutoCloseable {

  override val id: Long = PackedRelation.ids.incrementAndGet()
  override def rowCount: Long = batches.iterator.map(PackedBatch.rowsIn(_).toLong).sum
  override def sizeInBytes: Long = batches.iterator.map(_.length.toLong).sum
  override def slot(broadcast: Broadcast[Relation]): Slot = new PackedSlot(broadcast)

  override def rows(types: Array[DataType]): Iterator[UnsafeRow] =
    batches.iterator.flatMap(RowReader.rows(types, _))

  override def close(): Unit = if (Device.isStarted) Native.dropBroadcast(id)
}

private object PackedRelation {
  private val ids = new AtomicLong
}

private final class PackedSlot(broadcast: Broadcast[Relation]) extends Slot {
  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(broadcast.value.asInstanceOf[PackedRelation].batches.iterator)
}
