package io.ferro.runtime

import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.types.DataType

import io.ferro.batch.{PackedBatch, RowReader}
import io.ferro.jni.Native

/**
 * The value of a Ferro broadcast. An executor uploads it once, and keeps it under `id` until Spark's
 * block manager drops the value, which closes it.
 */
final class PackedRelation(val batches: Array[Array[Byte]])
    extends Serializable
    with AutoCloseable {

  val id: Long = PackedRelation.ids.incrementAndGet()

  def rowCount: Long = batches.iterator.map(PackedBatch.rowsIn(_).toLong).sum
  def sizeInBytes: Long = batches.iterator.map(_.length.toLong).sum

  /** The iterator reuses its rows. */
  def rows(types: Array[DataType]): Iterator[UnsafeRow] =
    batches.iterator.flatMap(RowReader.rows(types, _))

  override def close(): Unit = if (Device.isStarted) Native.dropBroadcast(id)
}

private object PackedRelation {
  private val ids = new AtomicLong
}
