package io.ferro.batch

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

import io.ferro.jni.Native

/**
 * Rows on their way between operators, as Spark's `ColumnarBatch`. Rows that an execution made stay
 * on the device until someone reads them. Like any batch, this one is valid until its iterator moves.
 */
final class PackedBatch private (
    types: Array[DataType],
    rows: Int,
    execution: Option[Long],
    pack: () => Array[Byte])
    extends ColumnarBatch(new Array[ColumnVector](types.length), rows) {

  lazy val bytes: Array[Byte] = pack()

  private[batch] lazy val buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN)

  types.indices.foreach(i => columns(i) = new PackedVector(this, i, types(i)))

  /** These rows as `TaskHost.next` hands them to another execution. */
  def asPiece: AnyRef = execution.fold[AnyRef](bytes)(Long.box)
}

object PackedBatch {

  def apply(types: Array[DataType], bytes: Array[Byte]): PackedBatch =
    new PackedBatch(types, rowsIn(bytes), None, () => bytes)

  /** Any batch, as packed ones. */
  def from(batch: ColumnarBatch): Iterator[PackedBatch] = batch match {
    case packed: PackedBatch => Iterator.single(packed)
    case _ =>
      val types = Array.tabulate(batch.numCols)(batch.column(_).dataType)
      ColumnPacker.batches(types, batch).map(PackedBatch(types, _))
  }

  /** An execution's current batch. */
  def onDevice(types: Array[DataType], rows: Int, execution: Long): PackedBatch =
    new PackedBatch(types, rows, Some(execution), () => Native.pack(execution))

  def withoutColumns(rows: Int): Array[Byte] =
    ByteBuffer.allocate(8 * Storage.WordsInHeader).order(ByteOrder.LITTLE_ENDIAN).putLong(
      rows.toLong).array

  def rowsIn(bytes: Array[Byte]): Int =
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(0).toInt
}
