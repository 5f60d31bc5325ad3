package io.ferro.runtime

import io.ferro.batch.PackedBatch
import io.ferro.jni.Kept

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

  /** The number of a new parcel with rows `start` until `end`, which the caller drops. */
  def toParcel(start: Int, end: Int): Long = Kept.parcelOf(id, start, end)

  override def close(): Unit = if (Device.isStarted) Kept.drop(id)
}

object KeptBatch {

  /** The execution's next batch, which the caller closes. At the end, it closes the execution. */
  def next(execution: Execution): Option[KeptBatch] = {
    val batch = Option(Kept.next(execution.handle)).map(described)
    if (batch.isEmpty) execution.close()
    batch
  }

  def fromParcel(parcel: Long): KeptBatch = described(Kept.unwrap(parcel))

  private def described(words: Array[Long]) = new KeptBatch(words(0), words(1).toInt, words(2))
}
