package io.ferro.files

import java.util.concurrent.ExecutionException

import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.execution.SQLExecution
import org.apache.spark.sql.execution.ferro.shim.SparkInternals

/** Work for a query's planner that starts at once, on another thread with the planner's properties. */
final class BesidePlanner[T](session: SparkSession)(work: => T) {
  private val started = SQLExecution.withThreadLocalCaptured(session, BesidePlanner.threads)(work)

  /** Waits for it, and throws what it threw. */
  def result: T =
    try started.get()
    catch { case failed: ExecutionException => throw failed.getCause }
}

private object BesidePlanner {
  private val threads = SparkInternals.threads("ferro-planning", most = 16)
}
