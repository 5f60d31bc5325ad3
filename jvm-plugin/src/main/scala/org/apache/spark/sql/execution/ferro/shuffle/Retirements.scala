package org.apache.spark.sql.execution.ferro.shuffle

import java.util.concurrent.ExecutorService

import scala.util.Try

import org.apache.spark.api.plugin.PluginContext
import org.apache.spark.sql.execution.ferro.shim.SparkInternals

/** The last shuffles that the driver retired, of `total` since it started. */
private final case class Retirements(last: Vector[Int], total: Long) {
  def and(shuffles: Seq[Int]): Retirements =
    Retirements(last.takeRight(Retirements.Remembered) ++ shuffles, total + shuffles.length)

  def since(seen: Long): Seq[Int] = last.takeRight((total - seen).min(last.length).toInt)
}

private object Retirements {

  /** Those that an executor misses are spilled in their turn, like anything that is not in use. */
  private val Remembered = 128
}

/** Brings retirements to the executors. */
object RetirementPolling {
  val Request = "retirements"
  private val PeriodMillis = 500L

  /** The driver's reply. It is numbers, because Spark's RPC threads cannot load Ferro's classes. */
  def answer: Array[Long] = FinishedShuffles.current.map(_.retired).fold(Array(0L)) { retired =>
    retired.total +: retired.last.map(_.toLong).toArray
  }

  /** The caller shuts the result down. */
  def start(driver: PluginContext): ExecutorService = {
    var seen = 0L
    SparkInternals.repeat("ferro-retirements", PeriodMillis) { () =>
      BroadcastCopies.dropOld()
      if (!ResidentOutput.isEmpty || !BroadcastCopies.isEmpty) {
        for (reply <- Try(driver.ask(Request).asInstanceOf[Array[Long]])) {
          Retirements(reply.tail.map(_.toInt).toVector, reply.head).since(seen).foreach(
            ResidentOutput.retire)
          seen = reply.head
        }
      }
    }
  }
}
