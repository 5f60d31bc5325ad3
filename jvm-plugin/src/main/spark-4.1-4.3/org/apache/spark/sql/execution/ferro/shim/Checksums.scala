package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.{Partitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.BlockManagerId

/** How Spark sees that a map task gave other rows when it ran again. Native code sums them up. */
private[ferro] object Checksums {
  def areOn(conf: SQLConf): Boolean =
    conf.shuffleOrderIndependentChecksumEnabled || conf.shuffleChecksumMismatchFullRetryEnabled

  def dependency(
      records: RDD[(Int, AnyRef)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: ShuffleWriteProcessor,
      conf: SQLConf): ShuffleDependency[Int, AnyRef, AnyRef] = {
    val checksums =
      Array.fill[RowBasedChecksum](if (areOn(conf)) partitioner.numPartitions else 0)(new Given)
    Shim.dependency(records, partitioner, serializer, writer, checksums, conf)
  }

  /** For a task whose status Spark's own writer makes, once it has taken all records. */
  def report(dependency: ShuffleDependency[_, _, _], checksum: Long): Unit =
    dependency.rowBasedChecksums.headOption.foreach(_.asInstanceOf[Given].value = checksum)

  def status(at: BlockManagerId, sizes: Array[Long], mapId: Long, checksum: Long): MapStatus =
    MapStatus(at, sizes, mapId, checksum)

  /** Each task deserializes its own. */
  private final class Given extends RowBasedChecksum {
    var value = 0L
    override def getValue: Long = value
    override protected def calculateRowChecksum(key: Any, value: Any): Long = 0
  }
}
