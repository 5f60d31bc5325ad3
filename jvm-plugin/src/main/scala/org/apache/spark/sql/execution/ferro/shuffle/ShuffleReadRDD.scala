package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{
  MapOutputTrackerMaster,
  Partition,
  ShuffleDependency,
  SparkEnv,
  TaskContext
}
import org.apache.spark.network.util.JavaUtils
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.PackedBatch
import io.ferro.jni.{Native, Resident}
import io.ferro.runtime.PieceSource

/** The reduce side of a shuffle, with a partition for each of AQE's specs. */
private[ferro] final class ShuffleReadRDD(
    dependency: ShuffleDependency[Int, AnyRef, AnyRef],
    @transient private val specs: Array[ShufflePartitionSpec],
    types: Array[DataType],
    transport: Transport,
    inOrder: Boolean,
    nearData: Boolean)
    extends RDD[ColumnarBatch](dependency.rdd.context, List(dependency))
    with PieceSource {

  /** One executor reads its blocks in order anyway. */
  private val mapsInTurn = if (inOrder && !context.isLocal) dependency.rdd.getNumPartitions else 0

  override protected def getPartitions: Array[Partition] = Array.tabulate(specs.length) { i =>
    val blocks = specs(i) match {
      case CoalescedPartitionSpec(start, end, _) => Blocks(0, Int.MaxValue, start, end)
      case PartialReducerPartitionSpec(reducer, firstMap, endMap, _) =>
        Blocks(firstMap, endMap, reducer, reducer + 1)
      case PartialMapperPartitionSpec(map, start, end) => Blocks(map, map + 1, start, end)
      case CoalescedMapperPartitionSpec(firstMap, endMap, reducers) =>
        Blocks(firstMap, endMap, 0, reducers)
    }
    Reducer(i, blocks)
  }

  override protected def getPreferredLocations(partition: Partition): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val blocks = partition.asInstanceOf[Reducer].blocks
    if (blocks.endMap != Int.MaxValue)
      tracker.getMapLocation(dependency, blocks.firstMap, blocks.endMap)
    else if (context.isLocal || !nearData) Nil
    else
      (blocks.start until blocks.end)
        .flatMap(tracker.getPreferredLocationsForShuffle(dependency, _))
        .distinct
  }

  override def compute(partition: Partition, task: TaskContext): Iterator[ColumnarBatch] = {
    val metrics = task.taskMetrics().createTempShuffleReadMetrics()
    task.addTaskCompletionListener[Unit](_ => task.taskMetrics().mergeShuffleReadMetrics())
    read(partition, toDevice = false, task) { (blocks, arrival) =>
      val own =
        arrival.onDevices.iterator.flatMap(_.maps).flatMap(download(_, blocks)).map { batch =>
          metrics.incRecordsRead(PackedBatch.rowsIn(batch).toLong)
          batch
        }
      (own ++ arrival.fetched.map(_.toArray)).map(bytes => PackedBatch(types, Native.expand(bytes)))
    }
  }

  private def download(map: Long, blocks: Blocks): Seq[Array[Byte]] = {
    val (shuffle, batches) = (dependency.shuffleId, Vector.newBuilder[Array[Byte]])
    val sink: Resident.Sink = batches += JavaUtils.bufferToArray(_)
    if (!Resident.pack(shuffle, map, blocks.start, blocks.end, 0, 1, sink)) {
      val message = s"This executor no longer has the output of map task $map of shuffle $shuffle"
      SparkInternals.raiseLostMapOutput(None, shuffle, map, message)
    }
    batches.result()
  }

  override def pieces(partition: Partition, task: TaskContext): Iterator[AnyRef] =
    read[AnyRef](partition, toDevice = true, task) { (blocks, arrival) =>
      arrival.onDevices.iterator.map { held =>
        val runs = held.maps.flatMap(Array(_, blocks.start.toLong, blocks.end.toLong))
        Array(held.neighbour.toLong, dependency.shuffleId.toLong) ++ runs
      } ++ arrival.fetched
    }

  private def read[T](partition: Partition, toDevice: Boolean, task: TaskContext)(
      take: (Blocks, Arrival) => Iterator[T]): Iterator[T] = {
    val all = partition.asInstanceOf[Reducer].blocks
    val maps = all.firstMap until all.endMap.min(mapsInTurn)
    val turns =
      if (maps.isEmpty) Seq(all) else maps.map(m => all.copy(firstMap = m, endMap = m + 1))
    turns.iterator.flatMap(blocks =>
      take(blocks, transport.read(dependency, blocks, toDevice, task)))
  }
}

private final case class Reducer(index: Int, blocks: Blocks) extends Partition
