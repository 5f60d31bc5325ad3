package org.apache.spark.sql.execution.ferro

import scala.collection.mutable

import org.apache.spark.{MapOutputTrackerMaster, SparkContext, SparkEnv}
import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.sql.execution.SQLExecution
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd

import io.ferro.plan.Capacity

/**
 * Spark frees a shuffle only when the driver's garbage collector finds it, by which time the output
 * of finished queries could fill the device. So each new shuffle evicts the oldest of those, down to
 * a small share of the pool. A query that runs again computes them again. A query that
 * fails or is cancelled loses its shuffles at once.
 */
private final class FinishedShuffles extends SparkListener {
  import FinishedShuffles._

  private val tracked = mutable.ArrayBuffer.empty[Tracked]
  private var evictions = Evictions(Vector.empty, 0)

  /** A query that might give other rows when it runs again keeps its shuffles. */
  def track(spark: SparkContext, shuffleId: Int, bytes: Option[SQLMetric]): Unit =
    for {
      id <- Option(spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)).map(_.toLong)
      query <- Option(SQLExecution.getQueryExecution(id)) if query.analyzed.deterministic
    } synchronized(tracked += new Tracked(shuffleId, id, bytes))

  /** The result tells the executors, by way of the new shuffle's map tasks. */
  def evictOldest(): Evictions = synchronized {
    val newestFirst = tracked.filter(_.isFinished).reverse
    val sizes = newestFirst.scanLeft(0L)(_ + _.size).tail
    val allowed = Capacity.current.poolBytes / KeptShare
    evict(newestFirst.drop(sizes.count(_ <= allowed).min(MaxKept)).toSeq)
    evictions
  }

  def current: Evictions = synchronized(evictions)

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case end: SparkListenerSQLExecutionEnd if end.executionFailure.isDefined =>
      synchronized(evict(tracked.filter(_.execution == end.executionId).toSeq))
    case _ =>
  }

  /** Has Spark forget the output. */
  private def evict(shuffles: Seq[Tracked]): Unit = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    for (shuffle <- shuffles)
      try tracker.unregisterAllMapAndMergeOutput(shuffle.id)
      catch { case _: Shim.UnknownShuffle => /* It never ran, or is gone already. */ }
    tracked --= shuffles
    val last = evictions.last.takeRight(Remembered) ++ shuffles.map(_.id)
    evictions = Evictions(last, evictions.total + shuffles.length)
  }
}

private object FinishedShuffles {
  private val KeptShare = 32
  private val MaxKept = 256

  /** An executor that misses more evictions than this frees the others when Spark does. */
  private val Remembered = 128

  private final class Tracked(val id: Int, val execution: Long, bytes: Option[SQLMetric]) {
    def isFinished: Boolean = SQLExecution.getQueryExecution(execution) == null
    lazy val size: Long = bytes.fold(0L)(_.value)
  }
}
