package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{ShuffleDependency, SparkEnv, TaskContext}
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.{BlockStoreShuffleReader, ShuffleWriteProcessor}
import org.apache.spark.sql.execution.ferro.shim.{Checksums, MapOutputWriter}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.{BlockId, BlockManagerId, ShuffleBlockId}

import io.ferro.jni.Native
import io.ferro.runtime.Neighbours

/** Leaves a map task's output on its device. Neighbours copy it from there, and other executors fetch it through the shuffle manager. */
private final class ResidentTransport extends Transport {
  private val fetchInBatch = SQLConf.get.fetchShuffleBlocksInBatch

  override def register(shuffle: Transport.Dependency, size: Option[SQLMetric]): Unit =
    FinishedShuffles.current.foreach(_.track(shuffle.shuffleId, size))

  override def records(output: MapOutput): Iterator[(Int, AnyRef)] = Iterator.single((0, output))

  override def writer: ShuffleWriteProcessor = new ResidentWriter

  override def read(
      shuffle: Transport.Dependency,
      blocks: Blocks,
      toDevice: Boolean,
      task: TaskContext): Arrival = {
    import blocks.{end, endMap, firstMap, start}
    val env = SparkEnv.get
    def neighbour(holder: BlockManagerId) =
      if (holder.executorId == env.executorId) Some(Neighbours.Self)
      else if (toDevice) Neighbours.number(holder)
      else None
    val (near, far) = env.mapOutputTracker
      .getMapSizesByExecutorId(shuffle.shuffleId, firstMap, endMap, start, end)
      .toVector
      .partitionMap { case all @ (holder, blocks) =>
        neighbour(holder).map(_ -> blocks).toLeft(all)
      }
    // Spark too counts as local what it reads from other executors without the network.
    val metrics = task.taskMetrics().createTempShuffleReadMetrics()
    metrics.incLocalBlocksFetched(near.map(_._2.length.toLong).sum)
    metrics.incLocalBytesRead(near.iterator.flatMap(_._2).map(_._2).sum)
    task.taskMetrics().mergeShuffleReadMetrics()

    val held = near.map { case (number, blocks) =>
      val maps = blocks.distinctBy(_._3).sortBy(_._3).map(_._1.asInstanceOf[ShuffleBlockId].mapId)
      new Held(number, maps.toArray)
    }
    val fetches = rounds(far).map { round =>
      Transport.fetch(task) { metrics =>
        new BlockStoreShuffleReader(
          Transport.handle(shuffle),
          round.iterator,
          task,
          metrics,
          shouldBatchFetch = fetchInBatch)
      }
    }
    // The first is on its way while the task works on what is near.
    val first = fetches.nextOption().iterator
    new Arrival(held.sortBy(_.neighbour), (first ++ fetches).flatten)
  }

  /** Each round has the next [[Share]] of each map output, so an output's rows stay in order. */
  private def rounds(all: Seq[(BlockManagerId, collection.Seq[(BlockId, Long, Int)])]) = {
    val counts = all.flatMap(_._2).groupMap(_._3)(_._2).map { case (map, sizes) =>
      map -> Share.countFor(sizes.sum)
    }
    Iterator.range(0, counts.values.toSeq.maxOption.getOrElse(0)).map { round =>
      all.map { case (address, blocks) =>
        address -> blocks.collect {
          case (block: ShuffleBlockId, size, map) if round < counts(map) =>
            val share = Share(block.mapId, round, counts(map))
            (block.copy(mapId = share.asMapId): BlockId, (size / share.count).max(1L), map)
        }
      }.filter(_._2.nonEmpty)
    }
  }
}

/** Tells Spark only the output's sizes. */
private final class ResidentWriter extends MapOutputWriter {
  override protected def writeRecords(
      records: => Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext): MapStatus = {
    val output = records.next().asInstanceOf[(Int, MapOutput)]._2
    ResidentOutput.hold(dependency.shuffleId)
    Native.writeResident(output.handle, dependency.shuffleId, mapId)
    val MapSummary(rows, checksum, sizes) = output.finish()
    context.taskMetrics().shuffleWriteMetrics.incBytesWritten(sizes.sum)
    context.taskMetrics().shuffleWriteMetrics.incRecordsWritten(rows)
    Checksums.status(SparkEnv.get.blockManager.blockManagerId, sizes, mapId, checksum)
  }
}
