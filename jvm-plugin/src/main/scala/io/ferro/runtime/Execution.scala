package io.ferro.runtime

import java.util.concurrent.{ConcurrentHashMap, ExecutorService}

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.execution.metric.SQLMetric

import io.ferro.jni.{Native, RemoteFiles, TaskHost}
import io.ferro.wire.JvmZone

/**
 * An encoded `Plan` and what its numbers stand for.
 *
 * @param metrics
 *   `Native.METRICS_PER_ID` for each `Measured` id, in the order of `Native.close`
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

  private val feeds = new Array[Feed](plan.slots.length)

  val handle: Long = Native.open(plan.encoded, this, context.taskAttemptId())
  Execution.open.put(handle, context)
  // A limit abandons its input, so the end of the task has to close what the iterator did not.
  context.addTaskCompletionListener[Unit](_ => close())

  private var isDone = false

  /** Each batch's rows, while that batch is the current one. */
  def batches(forHost: Boolean): Iterator[Int] =
    Iterator.continually(advance(forHost)).takeWhile(_ >= 0)

  /** Computes the next batch and gives its rows. At the end it closes and gives -1. */
  private def advance(forHost: Boolean): Int = {
    val rows = if (isDone) -1 else Native.next(handle, forHost)
    isDone = rows < 0
    if (isDone) close()
    rows
  }

  def close(): Unit = if (Execution.open.remove(handle) != null) {
    for (counts <- Option(Native.close(handle))) {
      val (Array(fileBytes, inputRows, residentRows, peak, spilled), each) =
        counts.splitAt(Native.TOTALS): @unchecked
      SparkInternals.countInput(context, fileBytes, inputRows)
      SparkInternals.countShuffleRead(context, residentRows)
      SparkInternals.countMemory(context, peak, spilled)
      if (!context.isFailed()) plan.metrics.lazyZip(each).foreach(_.add(_))
    }
  }

  private def feed(slot: Int): Feed = {
    if (feeds(slot) == null) feeds(slot) = plan.slots(slot).open(partitions(slot), context)
    feeds(slot)
  }

  override def next(slot: Int): AnyRef = feed(slot).next()

  override def nextAhead(slot: Int): AnyRef = feed(slot).nextAhead()

  override def parameters(slot: Int): Array[Byte] = feed(slot).parameters

  override def timeZone(): Array[Byte] = JvmZone.message.encode

  override def receive(slot: Int, part: Array[Byte]): Unit = feed(slot).receive(part)

  override def remoteFiles(slot: Int): RemoteFiles = feed(slot).remoteFiles

  override def readWithSpark(slot: Int, split: Int, start: Long, length: Long, why: String): Unit =
    feed(slot).readWithSpark(split, start, length, why)

  override def readText(
      slot: Int,
      uri: String,
      start: Long,
      length: Long,
      bytes: Int): Array[Byte] =
    feed(slot).readText(uri, start, length, bytes)

  override def evaluate(slot: Int, rows: Array[Byte]): Unit = feed(slot).evaluate(rows)

  override def raiseCancelled(): Unit = SparkInternals.throwIfKilled(context)

  override def raiseForRow(site: Int, row: Array[Byte]): Unit =
    plan.sites.value(site).raise(row, feeds.flatMap(Option(_).flatMap(_.failure)).lastOption)

  override def raiseLostMapOutput(neighbour: Int, shuffle: Int, map: Long, message: String): Unit =
    SparkInternals.raiseLostMapOutput(Neighbours.giveUp(neighbour), shuffle, map, message)
}

object Execution {
  private val WatchMillis = 50L
  private val open = new ConcurrentHashMap[Long, TaskContext]

  /** Spark tells nobody when it kills a task, so this thread looks. The caller shuts it down. */
  def watchForKills(): ExecutorService = SparkInternals.repeat("ferro-kills", WatchMillis) { () =>
    open.forEach((handle, context) => if (context.isInterrupted()) Native.cancel(handle))
  }
}
