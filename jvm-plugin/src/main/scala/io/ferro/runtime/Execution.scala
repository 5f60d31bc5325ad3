package io.ferro.runtime

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.sql.catalyst.util.MathUtils
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.ferro.SparkInternals

import io.ferro.jni.{Native, RemoteFiles, TaskHost}

/**
 * An encoded `Plan` and what its numbers stand for.
 *
 * @param metrics
 *   `Native.METRICS_PER_ID` for each `Measured` id, in the order of `Native.metrics`
 */
final class NativePlan(
    val encoded: Array[Byte],
    val slots: Array[Slot],
    val sites: OnDriver[Array[Site]],
    val metrics: Array[SQLMetric])
    extends Serializable

/** One task's run of a native plan. `partitions` has an entry for each slot. */
final class Execution(plan: NativePlan, partitions: Array[Partition], context: TaskContext)
    extends TaskHost {

  private val owner = Thread.currentThread
  private val feeds = new Array[Feed](plan.slots.length)
  private var isOpen = false

  // A limit abandons its input, so the end of the task has to close what the iterator did not.
  context.addTaskCompletionListener[Unit](_ => if (Thread.currentThread eq owner) close())

  val handle: Long = Native.open(plan.encoded, this, context.taskAttemptId())
  isOpen = true

  /** Each batch's rows, while that batch is the current one. */
  def batches(forHost: Boolean): Iterator[Int] =
    Iterator.continually(advance(forHost)).takeWhile(_ >= 0)

  /** Computes the next batch and gives its rows. At the end it closes and gives -1. */
  private def advance(forHost: Boolean): Int = {
    val rows = if (isOpen) Native.next(handle, forHost) else -1
    if (rows < 0) close()
    rows
  }

  def close(): Unit = if (isOpen) {
    isOpen = false
    try if (!context.isFailed()) plan.metrics.lazyZip(Native.metrics(handle)).foreach(_.add(_))
    finally Native.close(handle)
  }

  private def feed(slot: Int): Feed = {
    if (feeds(slot) == null) feeds(slot) = plan.slots(slot).open(partitions(slot), context)
    feeds(slot)
  }

  override def next(slot: Int): AnyRef = feed(slot).next()

  override def parameters(slot: Int): Array[Byte] = feed(slot).parameters

  override def receive(slot: Int, part: Array[Byte]): Unit = feed(slot).receive(part)

  override def remoteFiles(slot: Int): RemoteFiles = feed(slot).remoteFiles

  override def readWithSpark(slot: Int, split: Int, start: Long, length: Long, why: String): Unit =
    feed(slot).readWithSpark(split, start, length, why)

  override def evaluate(slot: Int, rows: Array[Byte]): Unit = feed(slot).evaluate(rows)

  override def checkInterrupt(): Unit = SparkInternals.throwIfKilled(context)

  override def raiseForRow(site: Int, row: Array[Byte]): Unit =
    plan.sites.value(site).raise(row, feeds.flatMap(Option(_).flatMap(_.failure)).lastOption)

  override def raiseSumOverflow(): Unit = MathUtils.addExact(Long.MaxValue, 1L, null)

  override def raiseLostMapOutput(shuffleId: Int, mapId: Long): Unit =
    SparkInternals.raiseLostMapOutput(shuffleId, mapId)
}
