package org.apache.spark.sql.execution.ferro.shuffle

import scala.concurrent.Future

import org.apache.spark.MapOutputStatistics
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, RoundRobinPartitioning}
import org.apache.spark.sql.execution.{ShufflePartitionSpec, SparkPlan}
import org.apache.spark.sql.execution.exchange.{
  ShuffleExchangeExec,
  ShuffleExchangeLike,
  ShuffleOrigin
}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.lower.{Fusion, GpuExec, Observed, Table}
import io.ferro.runtime.ResultRDD
import io.ferro.wire.Unsupported

/** A shuffle whose map side is part of the native plan below it. */
final case class GpuShuffleExchange(
    override val outputPartitioning: Partitioning,
    child: SparkPlan,
    shuffleOrigin: ShuffleOrigin,
    advisoryPartitionSize: Option[Long])
    extends ShuffleExchangeLike
    with GpuExec {

  // With both, Spark puts no transition on top, and the root of a stage stays an exchange.
  override def supportsColumnar: Boolean = true
  override def supportsRowBased: Boolean = true

  @transient private lazy val measured = new ExchangeMetrics(sparkContext)
  @transient override lazy val metrics: Map[String, SQLMetric] =
    measured.byName ++ sparkCallMetrics.toSeq.flatMap(_.byName)

  @transient private lazy val shuffle: Shuffle = {
    // Round robin deals the rows of each of Spark's own tasks.
    val isRoundRobin = outputPartitioning.isInstanceOf[
      RoundRobinPartitioning] && outputPartitioning.numPartitions > 1
    val fusion = Fusion(sparkContext, largeTasks = !isRoundRobin)
    fusion.onBehalfOf(this)(MapSide.of(this, fusion)).shuffle(fusion, Some(measured))
  }

  @transient override lazy val mapOutputStatisticsFuture: Future[MapOutputStatistics] =
    if (numMappers == 0) Future.successful(null)
    else sparkContext.submitMapStage(shuffle.dependency)

  override def numMappers: Int = shuffle.dependency.rdd.getNumPartitions
  override def numPartitions: Int = shuffle.dependency.partitioner.numPartitions
  def shuffleId: Int = shuffle.dependency.shuffleId

  override def runtimeStatistics: Statistics = measured.statistics

  override def getShuffleRDD(specs: Array[ShufflePartitionSpec]): RDD[_] = shuffle.read(specs)

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] = shuffle.readAll

  override protected def doExecute(): RDD[InternalRow] =
    new ResultRDD(shuffle.readAll, Table.types(output))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}

object GpuShuffleExchange {

  /** Throws `Unsupported` if Ferro cannot hold or partition the rows. */
  def replacing(exchange: ShuffleExchangeExec, trial: Fusion): GpuShuffleExchange = {
    if (Observed.of(exchange) != Observed.Not && !Observed.isFaithful(exchange))
      throw Unsupported(Observed.Reason)
    MapSide.of(exchange, trial)
    import exchange.{advisoryPartitionSize, child, outputPartitioning, shuffleOrigin}
    GpuShuffleExchange(outputPartitioning, child, shuffleOrigin, advisoryPartitionSize)
  }
}
