package io.ferro.runtime

import java.util.concurrent.{Callable, ExecutionException, Executors}

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.SparkInternals

/**
 * The same rows, for a reader that moves from one thread to another. A native plan cannot leave the
 * thread that opened it, so each task gets a thread that computes them, a few at a time.
 */
final class RelayedRDD(rows: RDD[InternalRow]) extends RDD[InternalRow](rows) {
  private val RowsAtOnce = 1024
  private val BytesAtOnce = 1 << 20

  override protected def getPartitions: Array[Partition] = rows.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[InternalRow] = {
    val thread = Executors.newSingleThreadExecutor()
    // The thread's end closes whatever plan it still has open.
    context.addTaskCompletionListener[Unit](_ => thread.shutdown())
    def onThread[T](work: Callable[T]): T =
      try thread.submit(work).get
      catch { case wrapper: ExecutionException => throw wrapper.getCause }

    val source = onThread { () =>
      SparkInternals.joinTask(context)
      rows.iterator(partition, context)
    }
    Iterator.continually(onThread(() => copySome(source))).takeWhile(_.nonEmpty).flatten
  }

  private def copySome(source: Iterator[InternalRow]): ArrayBuffer[InternalRow] = {
    val copies = ArrayBuffer.empty[InternalRow]
    var bytes = 0L
    while (copies.length < RowsAtOnce && bytes < BytesAtOnce && source.hasNext) {
      copies += source.next().copy()
      copies.last match {
        case row: UnsafeRow => bytes += row.getSizeInBytes
        case _ =>
      }
    }
    copies
  }
}
