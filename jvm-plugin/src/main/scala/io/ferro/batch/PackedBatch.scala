package io.ferro.batch

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.types.{DataType, StructType}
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

  locally {
    val positions = Iterator.from(0)
    def vector(dataType: DataType): ColumnVector = dataType match {
      case struct: StructType => new StructVector(struct, struct.map(f => vector(f.dataType)))
      case _ => new PackedVector(this, positions.next(), dataType)
    }
    types.indices.foreach(i => columns(i) = vector(types(i)))
  }

  /** These rows as `TaskHost.next` hands them to another execution. */
  def asPiece: AnyRef = execution.fold[AnyRef](bytes)(Long.box)
}

object PackedBatch {

  /** A struct in `types` stands for as many packed columns as it has fields, and is never null. */
  def apply(types: Array[DataType], bytes: Array[Byte]): PackedBatch =
    new PackedBatch(types, rowsIn(bytes), None, () => bytes)

  /** An execution's current batch. */
  def onDevice(types: Array[DataType], rows: Int, execution: Long): PackedBatch =
    new PackedBatch(types, rows, Some(execution), () => Native.pack(execution))

  def rowsIn(bytes: Array[Byte]): Int =
    ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(0).toInt
}
