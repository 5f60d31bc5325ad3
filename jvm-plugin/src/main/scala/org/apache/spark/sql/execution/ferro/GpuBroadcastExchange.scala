package org.apache.spark.sql.execution.ferro

import java.util.concurrent.{Future => JavaFuture, TimeUnit, TimeoutException}

import scala.concurrent.{Future, Promise}
import scala.util.control.NonFatal

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.{
  BroadcastMode,
  BroadcastPartitioning,
  Partitioning
}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{SQLExecution, SparkPlan}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, BroadcastExchangeLike}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.util.SparkFatalException

import io.ferro.plan.{Fusion, GpuExec}
import io.ferro.wire.Types

/**
 * Broadcasts its child's rows as a `PackedRelation`. Executors build their own tables from that, so
 * `mode` only tells Spark's planner which joins this exchange can feed.
 */
final case class GpuBroadcastExchange(mode: BroadcastMode, child: SparkPlan)
    extends BroadcastExchangeLike
    with GpuExec {

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  // With both, Spark puts no transition on top, and the root of a stage stays an exchange.
  override def supportsColumnar: Boolean = true
  override def supportsRowBased: Boolean = true

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "dataSize" -> SQLMetrics.createSizeMetric(sparkContext, "data size"),
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    "collectTime" -> SQLMetrics.createNanoTimingMetric(sparkContext, "time to collect")
  )

  /** The broadcast is made once, however often the query runs, and AQE reads these. */
  override def resetMetrics(): Unit = ()

  override def runtimeStatistics: Statistics =
    Statistics(metrics("dataSize").value, Some(metrics("numOutputRows").value))

  @transient private lazy val outcome = Promise[Broadcast[Any]]()

  override protected def completionFuture: Future[Broadcast[Any]] = outcome.future

  @transient override lazy val relationFuture: JavaFuture[Broadcast[Any]] =
    SQLExecution.withThreadLocalCaptured(session, BroadcastExchangeExec.executionContext) {
      try {
        val result = collectAndBroadcast()
        outcome.trySuccess(result)
        result
      } catch {
        case error: Throwable =>
          // A promise would box a fatal error. Spark unwraps this class instead.
          val failure = if (NonFatal(error)) error else new SparkFatalException(error)
          outcome.tryFailure(failure)
          throw failure
      }
    }

  private def collectAndBroadcast(): Broadcast[Any] = {
    sparkContext.addJobTag(jobTag)
    sparkContext.setInterruptOnCancel(true)
    val start = System.nanoTime()
    val relation = Collect(Fusion.run(sparkContext, largeTasks = true)(_.input(child)))
    val maxBytes = conf.maxBroadcastTableSizeInBytes
    if (relation.sizeInBytes >= maxBytes)
      throw QueryExecutionErrors
        .cannotBroadcastTableOverMaxTableBytesError(maxBytes, relation.sizeInBytes)

    metrics("collectTime").set(System.nanoTime() - start)
    metrics("dataSize").set(relation.sizeInBytes)
    metrics("numOutputRows").set(relation.rowCount)
    val execution = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, execution, metrics.values.toSeq)
    sparkContext.broadcast[Any](relation)
  }

  override protected def doPrepare(): Unit = relationFuture

  override def doExecuteBroadcast[T](): Broadcast[T] =
    try relationFuture.get(conf.broadcastTimeout, TimeUnit.SECONDS).asInstanceOf[Broadcast[T]]
    catch {
      case timeout: TimeoutException =>
        cancelBroadcastJob(Some("The broadcast timed out."))
        throw QueryExecutionErrors.executeBroadcastTimeoutError(
          conf.broadcastTimeout,
          Some(timeout))
    }

  override protected def doExecute(): RDD[InternalRow] =
    throw QueryExecutionErrors.executeCodePathUnsupportedError(nodeName)

  override protected def doCanonicalize(): SparkPlan = copy(mode.canonicalized, child.canonicalized)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object GpuBroadcastExchange {

  /** Throws `Unsupported` if Ferro cannot hold the rows. */
  def replacing(exchange: BroadcastExchangeExec): GpuBroadcastExchange = {
    exchange.output.foreach(column => Types.translate(column.dataType))
    GpuBroadcastExchange(exchange.mode, exchange.child)
  }
}
