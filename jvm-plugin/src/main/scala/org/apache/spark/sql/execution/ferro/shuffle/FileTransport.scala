package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.execution.ferro.shim.{Checksums, Shim}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf

import io.ferro.jni.Native

/** Compact batches as the records of whichever shuffle manager the application has. */
private final class FileTransport extends Transport {
  private val fetchInBatch = SQLConf.get.fetchShuffleBlocksInBatch
  private var shuffle: Transport.Dependency = _

  override def register(dependency: Transport.Dependency, size: Option[SQLMetric]): Unit =
    shuffle = dependency

  override def records(output: MapOutput): Iterator[(Int, AnyRef)] = {
    var written = 0L
    val batches = Iterator.continually(Native.nextPartitions(output.handle)).takeWhile(_ != null)
    val records = batches.flatMap { parts =>
      written += parts.count(_ != null)
      parts.indices.filter(parts(_) != null).map(index => (index, parts(index)))
    }
    records ++ {
      val summary = output.finish()
      // Spark counts each batch as one record.
      TaskContext.get().taskMetrics().shuffleWriteMetrics.incRecordsWritten(summary.rows - written)
      Checksums.report(shuffle, summary.checksum)
      Iterator.empty
    }
  }

  override def writer: ShuffleWriteProcessor = {
    val env = SparkEnv.get
    val isSparks = Shim.shuffleManager(env).getClass == classOf[SortShuffleManager]
    if (isSparks && !env.conf.get(config.PUSH_BASED_SHUFFLE_ENABLED)) new OneFileWriter
    else new ShuffleWriteProcessor
  }

  override def read(
      shuffle: Transport.Dependency,
      blocks: Blocks,
      toDevice: Boolean,
      task: TaskContext): Arrival = {
    import blocks.{end, endMap, firstMap, start}
    task.getLocalProperties
      .setProperty(SortShuffleManager.FETCH_SHUFFLE_BLOCKS_IN_BATCH_ENABLED_KEY, s"$fetchInBatch")
    val (manager, handle) = (Shim.shuffleManager(SparkEnv.get), Transport.handle(shuffle))
    val fetched =
      Transport.fetch(task)(manager.getReader(handle, firstMap, endMap, start, end, task, _))
    new Arrival(Nil, fetched)
  }
}
