package org.apache.spark.sql.execution.ferro

import org.apache.spark.{
  Partition,
  PartitionIdPassthrough,
  ShuffleDependency,
  SparkEnv,
  TaskContext
}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, ShufflePartitionSpec}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.jni.Native
import io.ferro.plan.{Fusion, Table}
import io.ferro.runtime.{Execution, NativeRDD, RegroupedRDD}

/** Shuffles the output of a native plan that has a partitioning. */
final class Shuffle private[ferro] (map: NativeRDD, partitions: Int, metrics: Option[MapMetrics]) {
  private val resident = SparkEnv.get.shuffleManager.isInstanceOf[ResidentShuffleManager]

  private[ferro] val dependency = new ShuffleDependency[Int, AnyRef, AnyRef](
    new MapRDD(map, resident, metrics),
    new PartitionIdPassthrough(partitions),
    new BatchSerializer,
    shuffleWriterProcessor =
      if (resident) new ResidentWriter(metrics) else new ShuffleWriteProcessor
  )

  def read(specs: Array[ShufflePartitionSpec]): RDD[ColumnarBatch] =
    new ShuffleReadRDD(dependency, specs, map.types, resident)

  def readAll: RDD[ColumnarBatch] =
    read(Array.tabulate(partitions)(i => CoalescedPartitionSpec(i, i + 1)))
}

object Shuffle {

  /** All rows of `input` in exactly one partition. */
  def toOnePartition(input: NativeRDD): RDD[ColumnarBatch] =
    if (input.getNumPartitions <= 1) RegroupedRDD.single(input)
    else {
      val fusion = Fusion(input.context, largeTasks = true)
      val side = MapSide.single(fusion.batches(input.types.toSeq.map(Table.newColumn(_)))(input))
      new Shuffle(fusion.finish(side.rows, Some(side.partitioning)), 1, None).readAll
    }
}

/** What AQE plans by. It drops limits, sorts and whole branches by the rows, so they are exact. */
private final case class MapMetrics(rows: SQLMetric, bytes: SQLMetric) {
  def add(moreRows: Long, moreBytes: Long): Unit = {
    rows.add(moreRows)
    bytes.add(moreBytes)
  }
}

/**
 * The records of a map task: for Spark's shuffle writer a partition and a packed batch each, and
 * for [[ResidentWriter]] just the execution.
 */
private final class MapRDD(plan: NativeRDD, resident: Boolean, metrics: Option[MapMetrics])
    extends RDD[(Int, AnyRef)](plan) {

  override protected def getPartitions: Array[Partition] = plan.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[(Int, AnyRef)] = {
    val execution = plan.open(partition, context)
    if (resident) Iterator.single((0, execution))
    else
      Iterator.continually(execution.advance()).takeWhile(_ >= 0).flatMap { rows =>
        val batches = Native.packPartitions(execution.handle)
        val filled = batches.indices.filter(batches(_) != null)
        metrics.foreach(_.add(rows.toLong, filled.map(batches(_).length.toLong).sum))
        filled.map(index => (index, batches(index)))
      }
  }
}

/** Leaves a map task's output on the device, and tells Spark only its sizes. */
private final class ResidentWriter(metrics: Option[MapMetrics]) extends ShuffleWriteProcessor {
  override def write(
      records: Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      mapIndex: Int,
      context: TaskContext): MapStatus = {
    val execution = records.next().asInstanceOf[(Int, Execution)]._2
    ResidentShuffleManager.held.add(dependency.shuffleId)
    val result = Native.writeResident(execution.handle, dependency.shuffleId, mapId)
    execution.close()
    val (sizes, rows) = (result.init, result.last)
    metrics.foreach(_.add(rows, sizes.sum))
    context.taskMetrics().shuffleWriteMetrics.incBytesWritten(sizes.sum)
    context.taskMetrics().shuffleWriteMetrics.incRecordsWritten(rows)
    MapStatus(SparkEnv.get.blockManager.blockManagerId, sizes, mapId)
  }
}
