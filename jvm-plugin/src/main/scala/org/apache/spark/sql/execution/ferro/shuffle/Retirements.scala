package org.apache.spark.sql.execution.ferro

import java.util.concurrent.{ScheduledExecutorService, TimeUnit}

import scala.util.Try

import org.apache.spark.SparkContext
import org.apache.spark.api.plugin.PluginContext
import org.apache.spark.util.ThreadUtils

/** The last shuffles that the driver evicted, of `total` since it started. */
private final case class Evictions(last: Vector[Int], total: Long) {
  def since(seen: Long): Seq[Int] = last.takeRight((total - seen).min(last.length).toInt)
}

/** Brings evictions to an executor that runs no map task. */
object EvictionPolling {
  val Request = "evictions"
  private val PeriodMillis = 500L

  def listen(spark: SparkContext): Unit =
    ResidentShuffleManager.get.foreach(manager => spark.addSparkListener(manager.finished))

  /** The driver's reply. It is numbers, because Spark's RPC threads cannot load Ferro's classes. */
  def answer: Array[Long] = ResidentShuffleManager.get.map(_.finished.current).fold(Array(0L)) {
    evictions => evictions.total +: evictions.last.map(_.toLong).toArray
  }

  /** The caller shuts the result down. */
  def start(driver: PluginContext): ScheduledExecutorService = {
    val poll: Runnable = () =>
      for {
        manager <- ResidentShuffleManager.get if !manager.held.isEmpty
        reply <- Try(driver.ask(Request).asInstanceOf[Array[Long]])
      } manager.free(Evictions(reply.tail.map(_.toInt).toVector, reply.head))
    val thread = ThreadUtils.newDaemonSingleThreadScheduledExecutor("ferro-evictions")
    thread.scheduleWithFixedDelay(poll, PeriodMillis, PeriodMillis, TimeUnit.MILLISECONDS)
    thread
  }
}
