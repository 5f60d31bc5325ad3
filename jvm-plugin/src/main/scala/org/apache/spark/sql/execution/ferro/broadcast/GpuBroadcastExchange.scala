package org.apache.spark.sql.execution.ferro.broadcast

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
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.ferro.shuffle.{Collect, ExchangeMetrics, MapSide}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.util.SparkFatalException

import io.ferro.lower.{Fusion, GpuExec}
import io.ferro.runtime.Relation
import io.ferro.wire.Types

/**
 * Broadcasts its child's rows as a `Relation`. Executors build their own tables from that, so
 * `mode` only tells Spark's planner which joins this exchange can feed.
 */
final case class GpuBroadcastExchange(mode: BroadcastMode, child: SparkPlan)
    extends BroadcastExchangeLike
    with GpuExec {

  override def outputPartitioning: Partitioning = BroadcastPartitioning(mode)

  // With both, Spark puts no transition on top, and the root of a stage stays an exchange.
  override def supportsColumnar: Boolean = true
  override def supportsRowBased: Boolean = true

  @transient private lazy val measured = new ExchangeMetrics(sparkContext)
  @transient override lazy val metrics: Map[String, SQLMetric] = measured.byName

  /** The broadcast is made once, however often the query runs, and AQE reads these. */
  override def resetMetrics(): Unit = ()

  override def runtimeStatistics: Statistics = measured.statistics

  @transient private lazy val outcome = Promise[Broadcast[Any]]()

  override protected def completionFuture: Future[Broadcast[Any]] = outcome.future

  @transient override lazy val relationFuture: JavaFuture[Broadcast[Any]] =
    SQLExecution.withThreadLocalCaptured(session, BroadcastExchangeExec.executionContext) {
      try {
        val result = compute()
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

  private def compute(): Broadcast[Any] = {
    sparkContext.addJobTag(jobTag)
    sparkContext.setInterruptOnCancel(true)
    val source = child.find(_.logicalLink.isDefined).flatMap(_.logicalLink)
    new OnlyOnDriver(if (Repeatable.mayBeShuffled(source)) keepOnExecutors()
    else collectAndBroadcast())
  }

  private def keepOnExecutors(): Relation = {
    val fusion = Fusion(sparkContext, largeTasks = true)
    val shuffle = MapSide.single(fusion.input(child)).shuffle(fusion, Some(measured))
    val relation = ShuffledRelation.compute(shuffle, measured)
    // By default the limit protects the driver, which these rows do not reach.
    if (conf.contains("spark.sql.maxBroadcastTableSize")) checkSize(measured.bytes.value)
    relation
  }

  private def collectAndBroadcast(): Relation = {
    val batches = Collect(Fusion.run(sparkContext, largeTasks = true)(_.input(child)))
    checkSize(batches.iterator.map(_.length.toLong).sum)
    val relation = new DriverRelation(sparkContext.broadcast(batches))
    measured.bytes.set(relation.sizeInBytes)
    measured.rows.set(relation.rowCount)
    val execution = sparkContext.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(sparkContext, execution, Seq(measured.bytes, measured.rows))
    relation
  }

  private def checkSize(bytes: Long): Unit = {
    val most = Shim.maxBroadcastBytes(conf)
    if (bytes >= most)
      throw QueryExecutionErrors.cannotBroadcastTableOverMaxTableBytesError(most, bytes)
  }

  override protected def doPrepare(): Unit = relationFuture

  override def doExecuteBroadcast[T](): Broadcast[T] =
    try relationFuture.get(conf.broadcastTimeout, TimeUnit.SECONDS).asInstanceOf[Broadcast[T]]
    catch {
      case timeout: TimeoutException =>
        Shim.cancel(this, "The broadcast timed out.")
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

/**
 * The form in which Spark's exchanges pass a relation on. Some of Spark's operators send the whole plan
 * below them to their tasks, and so this too.
 */
private final class OnlyOnDriver(@transient private val relation: Relation)
    extends Broadcast[Any](relation.id) {
  override protected def getValue(): Any = relation
  override protected def doUnpersist(blocking: Boolean): Unit = ()
  override protected def doDestroy(blocking: Boolean): Unit = ()
}
