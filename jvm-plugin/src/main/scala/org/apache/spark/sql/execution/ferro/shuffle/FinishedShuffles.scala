package org.apache.spark.sql.execution.ferro.shuffle

import scala.collection.mutable

import org.apache.spark.SparkContext
import org.apache.spark.scheduler.{SparkListener, SparkListenerEvent}
import org.apache.spark.sql.execution.SQLExecution
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd

import io.ferro.runtime.Capacity

/**
 * The driver's care for the resident shuffles of queries that have ended. An iterator, an RDD or a
 * second action may still read them, and computing them again could give other rows. So they are only
 * *retired*, which has them spilled first.
 *
 * Spark frees a shuffle when the garbage collector finds it, and an idle heap may not be collected
 * for half an hour. So once there is much retired output, this asks for a collection.
 */
private[ferro] final class FinishedShuffles private (spark: SparkContext) extends SparkListener {
  import FinishedShuffles._

  private val running = mutable.Map.empty[Int, Running]

  /** The sizes of those that have retired since the last collection. */
  private val uncollected = mutable.Map.empty[Int, Long]
  private var retirements = Retirements(Vector.empty, 0)
  private var nextCollection = System.nanoTime

  private[shuffle] def track(shuffleId: Int, size: Option[SQLMetric]): Unit = synchronized {
    val execution = Option(spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)).map(_.toLong)
    running(shuffleId) = new Running(execution, size)
  }

  /** For a broadcast. If its shuffle is in files, only the executors' copies take room. */
  def trackCopies(shuffleId: Int): Unit =
    synchronized(if (!running.contains(shuffleId)) track(shuffleId, None))

  def forget(shuffleId: Int): Unit = synchronized {
    running -= shuffleId
    uncollected -= shuffleId
  }

  private[shuffle] def retired: Retirements = synchronized(retirements)

  override def onOtherEvent(event: SparkListenerEvent): Unit = event match {
    case end: SparkListenerSQLExecutionEnd => if (retire(end.executionId)) collect()
    case _ =>
  }

  /** Whether a collection is due. A shuffle that was made outside any query ends with the next. */
  private def retire(execution: Long): Boolean = synchronized {
    val pool = Capacity.current.poolBytes
    val ended = running.filter(_._2.execution.forall(_ == execution)).toVector
    for ((id, shuffle) <- ended) {
      running -= id
      if (ResidentOutput.isOn)
        uncollected(id) = shuffle.size.fold(0L)(_.value).max(pool / MostShuffles)
    }
    retirements = retirements.and(ended.map(_._1))
    val allowed = pool / KeptShare * (spark.statusTracker.getExecutorInfos.length - 1).max(1)
    val isDue = uncollected.values.sum > allowed && System.nanoTime > nextCollection
    if (isDue) uncollected.clear()
    isDue
  }

  private def collect(): Unit = {
    val start = System.nanoTime
    System.gc()
    synchronized { nextCollection = start + RestPerCollection * (System.nanoTime - start) }
  }
}

object FinishedShuffles {

  /** Retired output may take this share of the pools, or be of this many shuffles for each. */
  private val KeptShare = 4
  private val MostShuffles = 4096

  /** Collections take at most one part in so many of the driver's time. */
  private val RestPerCollection = 20

  @volatile private var listener = Option.empty[FinishedShuffles]

  private[ferro] def current: Option[FinishedShuffles] = listener

  def listen(spark: SparkContext): Unit = {
    listener = Some(new FinishedShuffles(spark))
    listener.foreach(spark.addSparkListener)
  }

  def stop(): Unit = listener = None

  private final class Running(val execution: Option[Long], val size: Option[SQLMetric])
}
