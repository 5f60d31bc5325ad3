package io.ferro.runtime

import org.apache.spark.sql.types.{ArrayType, DataType, StructType}

import io.ferro.batch.PackedBatch
import io.ferro.jni.Kept
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.variant

/** Spillable columns on this executor's device, which stay there until they are closed. */
final class KeptBatch private (id: Long, val rows: Int, val bytes: Long) extends AutoCloseable {

  /** These columns as `TaskHost.next` hands them to an execution, which takes them by reference. */
  def asPiece(columns: Array[Int]): AnyRef = Array((id >> 32).toInt, id.toInt) ++ columns

  /** Downloads these columns, a packed batch at a time. */
  def packed(columns: Array[Int]): Iterator[Array[Byte]] = Iterator.unfold(0) { first =>
    Option.when(first < rows) {
      val batch = Kept.pack(id, columns, first)
      (batch, first + PackedBatch.rowsIn(batch))
    }
  }

  /** A new batch, as `Kept.beside` describes it. */
  def beside(first: Int, packed: Array[Byte], from: Int, types: Array[DataType]): KeptBatch = {
    val encoded = Message.fromSeq(types.toSeq.map(Types.translate)).encode
    KeptBatch.described(Kept.beside(id, first, packed, from, encoded))
  }

  /** The number of a new parcel with rows `start` until `end`, which the caller drops. */
  def toParcel(start: Int, end: Int, types: Array[DataType]): Long =
    Kept.parcelOf(id, start, end, KeptBatch.shapes(types))

  override def close(): Unit = if (Device.isStarted) Kept.drop(id)
}

object KeptBatch {

  /** The execution's next batch, which the caller closes. At the end, it closes the execution. */
  def next(execution: Execution): Option[KeptBatch] = {
    val batch = Option(Kept.next(execution.handle)).map(described)
    if (batch.isEmpty) execution.close()
    batch
  }

  def fromParcel(parcel: Long, types: Array[DataType]): KeptBatch =
    described(Kept.unwrap(parcel, shapes(types)))

  private def shapes(types: Array[DataType]) = Message.fromSeq(types.toSeq.map(shape)).encode

  private def shape(dataType: DataType): Message = dataType match {
    case ArrayType(element, _) => variant("array", shape(element))
    case StructType(fields) => variant("struct", fields.toSeq.map(field => shape(field.dataType)))
    case flat => variant("flat", Types.translate(flat))
  }

  private def described(words: Array[Long]) = new KeptBatch(words(0), words(1).toInt, words(2))
}
