package org.apache.spark.sql.execution.ferro

import org.apache.spark.{
  MapOutputTrackerMaster,
  Partition,
  ShuffleDependency,
  SparkEnv,
  TaskContext
}
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.{BaseShuffleHandle, BlockStoreShuffleReader, ShuffleReader}
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.execution._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.storage.ShuffleBlockId

import io.ferro.batch.PackedBatch
import io.ferro.jni.Native
import io.ferro.runtime.PieceSource

/** The reduce side of a shuffle, with a partition for each of AQE's specs. */
private final class ShuffleReadRDD(
    dependency: ShuffleDependency[Int, AnyRef, AnyRef],
    @transient private val specs: Array[ShufflePartitionSpec],
    types: Array[DataType],
    resident: Boolean)
    extends RDD[ColumnarBatch](dependency.rdd.context, List(dependency))
    with PieceSource {

  private val fetchInBatch = SQLConf.get.fetchShuffleBlocksInBatch

  override protected def getPartitions: Array[Partition] = Array.tabulate(specs.length) { i =>
    specs(i) match {
      case CoalescedPartitionSpec(start, end, _) => Blocks(i, 0, Int.MaxValue, start, end)
      case PartialReducerPartitionSpec(reducer, firstMap, endMap, _) =>
        Blocks(i, firstMap, endMap, reducer, reducer + 1)
      case PartialMapperPartitionSpec(map, start, end) => Blocks(i, map, map + 1, start, end)
      case CoalescedMapperPartitionSpec(firstMap, endMap, reducers) =>
        Blocks(i, firstMap, endMap, 0, reducers)
    }
  }

  override protected def getPreferredLocations(partition: Partition): Seq[String] = {
    val tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]
    val blocks = partition.asInstanceOf[Blocks]
    if (context.isLocal) Nil
    else if (blocks.endMap != Int.MaxValue)
      tracker.getMapLocation(dependency, blocks.firstMap, blocks.endMap)
    else
      (blocks.start until blocks.end)
        .flatMap(tracker.getPreferredLocationsForShuffle(dependency, _))
        .distinct
  }

  override def compute(partition: Partition, task: TaskContext): Iterator[ColumnarBatch] = {
    val blocks = partition.asInstanceOf[Blocks]
    val (localMaps, fetched) = read(blocks, task)
    val local = localMaps.iterator.flatMap { mapId =>
      Option(Native.packResident(dependency.shuffleId, mapId, blocks.start, blocks.end))
        .getOrElse(SparkInternals.raiseLostMapOutput(dependency.shuffleId, mapId))
    }
    (local ++ fetched).map(PackedBatch(types, _))
  }

  override def pieces(partition: Partition, task: TaskContext): Iterator[AnyRef] = {
    val blocks = partition.asInstanceOf[Blocks]
    val (localMaps, fetched) = read(blocks, task)
    val runs = localMaps.flatMap(Array(_, blocks.start.toLong, blocks.end.toLong))
    if (runs.isEmpty) fetched else Iterator.single(dependency.shuffleId.toLong +: runs) ++ fetched
  }

  /** The map outputs on this executor's device, in order, and the batches of all the others. */
  private def read(blocks: Blocks, task: TaskContext): (Array[Long], Iterator[Array[Byte]]) = {
    import blocks.{end, endMap, firstMap, start}
    val env = SparkEnv.get
    val handle = dependency.shuffleHandle.asInstanceOf[BaseShuffleHandle[Int, AnyRef, AnyRef]]
    val metrics = task.taskMetrics().createTempShuffleReadMetrics()
    def batches(reader: ShuffleReader[Int, AnyRef]) =
      reader.read().map(_._2.asInstanceOf[Array[Byte]])

    if (!resident) {
      task.getLocalProperties
        .setProperty(SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY, s"$fetchInBatch")
      val manager = Shim.shuffleManager(env)
      (Array(), batches(manager.getReader(handle, firstMap, endMap, start, end, task, metrics)))
    } else {
      val (here, elsewhere) = env.mapOutputTracker
        .getMapSizesByExecutorId(dependency.shuffleId, firstMap, endMap, start, end)
        .toVector
        .partition { case (address, _) => address.executorId == env.executorId }
      val local = here.flatMap(_._2)
      metrics.incLocalBlocksFetched(local.length.toLong)
      metrics.incLocalBytesRead(local.iterator.map(_._2).sum)
      task.taskMetrics().mergeShuffleReadMetrics()
      val maps = local.distinctBy(_._3).sortBy(_._3).map(_._1.asInstanceOf[ShuffleBlockId].mapId)
      def remote = new BlockStoreShuffleReader[Int, AnyRef](
        handle,
        elsewhere.iterator,
        task,
        metrics,
        shouldBatchFetch = fetchInBatch)
      (maps.toArray, if (elsewhere.isEmpty) Iterator.empty else batches(remote))
    }
  }
}

/** Reducers `start` until `end` of the map outputs `firstMap` until `endMap`. */
private final case class Blocks(index: Int, firstMap: Int, endMap: Int, start: Int, end: Int)
    extends Partition
