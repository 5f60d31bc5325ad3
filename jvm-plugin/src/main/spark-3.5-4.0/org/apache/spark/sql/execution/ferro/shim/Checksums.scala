package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.{Partitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.BlockManagerId

/** Before 4.1, Spark has no checksums of map output, and goes by an RDD's deterministic level alone. */
private[ferro] object Checksums {
  def areOn(conf: SQLConf): Boolean = false

  def dependency(
      records: RDD[(Int, AnyRef)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: ShuffleWriteProcessor,
      conf: SQLConf): ShuffleDependency[Int, AnyRef, AnyRef] =
    new ShuffleDependency(records, partitioner, serializer, shuffleWriterProcessor = writer)

  def report(dependency: ShuffleDependency[_, _, _], checksum: Long): Unit = ()

  def status(at: BlockManagerId, sizes: Array[Long], mapId: Long, checksum: Long): MapStatus =
    MapStatus(at, sizes, mapId)
}
