package org.apache.spark.sql.execution.ferro.broadcast

import org.apache.spark.{Partition, SparkEnv, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.shuffle.Collect
import org.apache.spark.sql.types.DataType
import org.apache.spark.storage.{BroadcastBlockId, StorageLevel}

import io.ferro.batch.PackedBatch
import io.ferro.jni.Native
import io.ferro.runtime.{Device, Feed, Relation, Slot}

/** Rows that the driver has collected. They travel as plain arrays, which any serializer takes. */
private final class DriverRelation(batches: Broadcast[Array[Array[Byte]]]) extends Relation {
  override def id: Long = batches.id
  override def rowCount: Long = batches.value.iterator.map(PackedBatch.rowsIn(_).toLong).sum
  override def sizeInBytes: Long = batches.value.iterator.map(_.length.toLong).sum
  override def slot: Slot = new DriverSlot(batches)

  override def rows(types: Array[DataType]): Iterator[UnsafeRow] =
    Collect.rows(types, batches.value)
}

private final class DriverSlot(batches: Broadcast[Array[Array[Byte]]]) extends Slot {
  override def rdd: Option[RDD[_]] = None

  /** Spark removes all of a broadcast's blocks together, and closes their values. */
  override def open(partition: Partition, context: TaskContext): Feed = {
    val (blocks, block) = (SparkEnv.get.blockManager, BroadcastBlockId(batches.id, "ferro"))
    if (!blocks.memoryStore.contains(block))
      blocks.putSingle(
        block,
        new DeviceCopy(batches.id),
        StorageLevel.MEMORY_ONLY,
        tellMaster = false)
    new Feed(batches.value.iterator)
  }
}

private final class DeviceCopy(id: Long) extends AutoCloseable {
  override def close(): Unit = if (Device.isStarted) Native.dropBroadcast(id)
}
