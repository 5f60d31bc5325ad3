package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.sort.SerializedShuffleHandle
import org.apache.spark.sql.execution.ferro.shim.{MapOutputWriter, Shim}
import org.apache.spark.util.Utils

/**
 * Picks the writer that Spark's own shuffle manager has for many partitions. Its usual one makes a file for each,
 * and then copies those into one.
 *
 * This one needs a task's memory for each whole record, and keeps a partition's records in order. So it gets
 * batches in pieces.
 */
private final class OneFileWriter extends MapOutputWriter {
  private val PieceBytes = 256 << 10

  override protected def writeRecords(
      records: => Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext): MapStatus = {
    val metrics = context.taskMetrics().shuffleWriteMetrics
    val pieces =
      records.asInstanceOf[Iterator[(Int, Array[Byte])]].flatMap { case (partition, batch) =>
        val starts = 0 until batch.length by PieceBytes
        metrics.decRecordsWritten(starts.length - 1L)
        starts.iterator.map(start =>
          (partition, new BatchPiece(batch, start, PieceBytes.min(batch.length - start))))
      }
    val handle = new SerializedShuffleHandle(
      dependency.shuffleId,
      dependency.asInstanceOf[Transport.Dependency])
    val writer =
      Shim.shuffleManager(SparkEnv.get).getWriter[Int, AnyRef](handle, mapId, context, metrics)
    Utils.tryWithSafeFinallyAndFailureCallbacks {
      writer.write(pieces)
      writer.stop(success = true).get
    }(catchBlock = writer.stop(success = false))
  }
}
