package io.ferro.python

import scala.util.Using

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.execution.python.GpuFunction

import io.ferro.runtime.{Device, Held, KeepingRDD, KeptBatch, NativeRDD}

/**
 * What a Python function makes of each batch of `input`.
 *
 * Processes that share a GPU slow each other down, so an executor's tasks take turns with a few
 * workers. A task gathers some batches, has them mapped, and frees the worker before it passes the
 * results on. So the operators around the function run on all cores, and no task waits for a worker
 * while it has one.
 *
 * @param workers
 *   the most at once; by default two on a GPU, and one for each task on the host
 * @param isGroup
 *   whether all tasks run at once, each with a single turn for all its batches
 */
final class PythonMapRDD(
    input: NativeRDD,
    function: GpuFunction,
    workers: Option[Int],
    isGroup: Boolean)
    extends KeepingRDD(input, function.resultTypes.indices.toArray, function.resultTypes) {
  import PythonMapRDD._

  @transient override protected lazy val isBarrier_ : Boolean = isGroup

  override protected def results(
      inputs: Iterator[KeptBatch],
      held: Held,
      partition: Partition,
      context: TaskContext): Iterator[KeptBatch] = {
    val turns =
      if (isGroup) Iterator.single(inputs.toVector)
      else Iterator.continually(gather(inputs)).takeWhile(_.nonEmpty)
    turns.flatMap(mapped(_, held, partition, context))
  }

  private def gather(inputs: Iterator[KeptBatch]) = {
    var turn = Vector.empty[KeptBatch]
    while (turn.length < TurnBatches && turn.map(_.bytes).sum < TurnBytes && inputs.hasNext)
      turn :+= inputs.next()
    turn
  }

  private def mapped(turn: Seq[KeptBatch], held: Held, partition: Partition, context: TaskContext) =
    Using.resource(Seats.take(
      if (isGroup) Int.MaxValue else workers.getOrElse(defaultWorkers),
      context)) { _ =>
      val worker = function.start(partition.index, context)
      val results = turn.flatMap { batch =>
        val calls = (batch.bytes / CallBytes + 1).min(batch.rows.toLong)
        def edge(call: Long) = (batch.rows * call / calls).toInt
        val made = (0L until calls).flatMap { call =>
          worker.call(batch, edge(call), edge(call + 1)).map(held.add)
        }
        held.free(batch)
        made
      }
      val last = if (isGroup) worker.callWithAll().map(held.add) else None
      worker.finish()
      results ++ last
    }
}

private object PythonMapRDD {

  /** A turn ends with the batch that reaches either. */
  private val TurnBatches = 16
  private val TurnBytes = 512L << 20

  /** The function gets less than this at once, since its copy lies outside the pool. */
  private val CallBytes = 256L << 20

  private def defaultWorkers = if (Device.isGpu) 2 else Int.MaxValue

  /** Counts the tasks that have a worker. Spark starts another only if none is idle. */
  private object Seats {
    private val PatienceMillis = 100L
    private var taken = 0

    def take(limit: Int, context: TaskContext): AutoCloseable = synchronized {
      while (taken >= limit) {
        SparkInternals.throwIfKilled(context)
        wait(PatienceMillis)
      }
      taken += 1
      () => synchronized { taken -= 1; notifyAll() }
    }
  }
}
