package org.apache.spark.sql.execution.ferro.shim

import java.nio.ByteBuffer
import java.util.Arrays

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.storage.StorageLevel
import org.apache.spark.unsafe.array.ByteArrayMethods.roundNumberOfBytesToNearestWord

/**
 * Rows that a local checkpoint stores in bulk, as arrays of bytes. The blocks are this RDD's own, so Spark
 * spills, replicates, frees and misses them as it does any other.
 */
abstract class BytesStoringRDD(parent: RDD[_]) extends RDD[InternalRow](parent) {
  import BytesStoringRDD._

  private var isLocalCheckpoint = false

  protected def computeBytes(partition: Partition, context: TaskContext): Iterator[Array[Byte]]

  protected def rowsIn(bytes: Array[Byte]): Iterator[InternalRow]

  override def localCheckpoint(): this.type = {
    isLocalCheckpoint = true
    super.localCheckpoint()
  }

  def storesBytes: Boolean = isLocalCheckpoint && getStorageLevel != StorageLevel.NONE

  /** Only while it `storesBytes`. */
  def storedBytes(partition: Partition, context: TaskContext): Iterator[Array[Byte]] =
    joined(super.getOrCompute(partition, context))

  final override def compute(partition: Partition, context: TaskContext): Iterator[InternalRow] =
    computeBytes(partition, context).flatMap(if (storesBytes) cut else rowsIn)

  override private[spark] def getOrCompute(
      partition: Partition,
      context: TaskContext): Iterator[InternalRow] =
    if (storesBytes) storedBytes(partition, context).flatMap(rowsIn)
    else super.getOrCompute(partition, context)
}

private object BytesStoringRDD {

  /** Spark looks at its memory after every 16 items, and Java's serializer holds on to 100. */
  private val PieceBytes = 64 << 10

  /** The length, and then the pieces. Each poses as a row, which any of Spark's serializers takes. */
  private def cut(bytes: Array[Byte]): Iterator[InternalRow] = {
    val length = ByteBuffer.allocate(8).putInt(bytes.length).array
    val padded = roundNumberOfBytesToNearestWord(bytes.length)
    val pieces = Iterator.range(0, padded, PieceBytes).map { start =>
      Arrays.copyOfRange(bytes, start, padded.min(start + PieceBytes))
    }
    (Iterator.single(length) ++ pieces).map { piece =>
      val row = new UnsafeRow(0)
      row.pointTo(piece, piece.length)
      row
    }
  }

  private def joined(rows: Iterator[InternalRow]): Iterator[Array[Byte]] = {
    val pieces = rows.map(_.asInstanceOf[UnsafeRow].getBytes)
    pieces.map { length =>
      val whole = ByteBuffer.allocate(ByteBuffer.wrap(length).getInt)
      while (whole.hasRemaining) whole.put(pieces.next(), 0, whole.remaining.min(PieceBytes))
      whole.array
    }
  }
}
