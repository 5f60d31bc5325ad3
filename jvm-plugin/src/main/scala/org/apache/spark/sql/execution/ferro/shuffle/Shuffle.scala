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
final class Shuffle private[ferro] (map: NativeRDD, partitions: Int, bytes: Option[SQLMetric]) {
  private val finished = ResidentShuffleManager.get.map(_.finished)
  private val resident = finished.isDefined

  private[ferro] val dependency = new ShuffleDependency[Int, AnyRef, AnyRef](
    new MapRDD(map, resident, bytes),
    new PartitionIdPassthrough(partitions),
    new BatchSerializer,
    shuffleWriterProcessor =
      finished.fold(new ShuffleWriteProcessor)(f => new ResidentWriter(bytes, f.evictOldest()))
  )

  finished.foreach(_.track(map.context, dependency.shuffleId, bytes))

  private[ferro] def read(specs: Array[ShufflePartitionSpec]): ShuffleReadRDD =
    new ShuffleReadRDD(dependency, specs, map.types, resident)

  private[ferro] def readAll: ShuffleReadRDD =
    read(Array.tabulate(partitions)(i => CoalescedPartitionSpec(i, i + 1)))
}

object Shuffle {

  /** All rows of `input` in exactly one partition. */
  def toOnePartition(input: NativeRDD): RDD[ColumnarBatch] =
    if (input.getNumPartitions <= 1) RegroupedRDD.single(input)
    else {
      val fusion = Fusion(input.context, largeTasks = true)
      val side = MapSide.single(fusion.batches(input.types.toSeq.map(Table.newColumn(_)))(input))
      side.shuffle(fusion, None).readAll
    }
}

/**
 * The records of a map task: for Spark's shuffle writer a partition and a packed batch each, and
 * for [[ResidentWriter]] just the execution.
 */
private final class MapRDD(plan: NativeRDD, resident: Boolean, bytes: Option[SQLMetric])
    extends RDD[(Int, AnyRef)](plan) {

  override protected def getPartitions: Array[Partition] = plan.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[(Int, AnyRef)] = {
    val execution = plan.open(partition, context)
    if (resident) Iterator.single((0, execution))
    else
      execution.batches(forHost = true).flatMap { _ =>
        val batches = Native.packPartitions(execution.handle)
        val filled = batches.indices.filter(batches(_) != null)
        bytes.foreach(_.add(filled.map(batches(_).length.toLong).sum))
        filled.map(index => (index, batches(index)))
      }
  }
}

/** Leaves a map task's output on the device, and tells Spark only its sizes. */
private final class ResidentWriter(bytes: Option[SQLMetric], evictions: Evictions)
    extends MapOutputWriter {

  override protected def writeRecords(
      records: => Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext): MapStatus = {
    val manager = ResidentShuffleManager.get.get
    manager.free(evictions)
    val execution = records.next().asInstanceOf[(Int, Execution)]._2
    manager.held.add(dependency.shuffleId)
    val result = Native.writeResident(execution.handle, dependency.shuffleId, mapId)
    execution.close()
    val (sizes, rows) = (result.init, result.last)
    bytes.foreach(_.add(sizes.sum))
    context.taskMetrics().shuffleWriteMetrics.incBytesWritten(sizes.sum)
    context.taskMetrics().shuffleWriteMetrics.incRecordsWritten(rows)
    MapStatus(SparkEnv.get.blockManager.blockManagerId, sizes, mapId)
  }
}
