package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.ClassTag

import org.apache.spark.{Partitioner, ShuffleDependency}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.catalyst.plans.physical.{KeyedPartitioning, Partitioning}
import org.apache.spark.sql.execution.SampleExec
import org.apache.spark.sql.internal.SQLConf

/** What Spark 4.2 changed. */
abstract class Spark42Shim extends Spark41Shim {
  override def filtersShareSubexpressions(conf: SQLConf): Boolean =
    conf.subexpressionEliminationFilterExecEnabled

  override def isShared(ofUnion: Partitioning): Boolean =
    super.isShared(ofUnion) && !ofUnion.isInstanceOf[KeyedPartitioning]

  def seed(sample: SampleExec): Long = sample.resolvedSeed

  private[ferro] def dependency(
      records: RDD[(Int, AnyRef)],
      partitioner: Partitioner,
      serializer: Serializer,
      writer: ShuffleWriteProcessor,
      checksums: Array[RowBasedChecksum],
      conf: SQLConf): ShuffleDependency[Int, AnyRef, AnyRef] =
    new ShuffleDependency[Int, AnyRef, AnyRef](
      records,
      partitioner,
      serializer,
      None,
      None,
      false,
      writer,
      checksums,
      conf.shuffleChecksumMismatchFullRetryEnabled,
      conf.shuffleChecksumMismatchQueryLevelRollbackEnabled
    )
}

/** Spark 4.3 counts with the index. */
private[ferro] abstract class CountedRDD[T: ClassTag](parent: RDD[_])
    extends MapAwareRDD[T](parent) {
  override private[spark] def mapPartitionsWithIndexInternal[U: ClassTag](
      f: (Int, Iterator[T]) => Iterator[U],
      preservesPartitioning: Boolean,
      isOrderSensitive: Boolean,
      preservesPartitionSizes: Boolean): RDD[U] = counted(f).getOrElse {
    super.mapPartitionsWithIndexInternal(
      f,
      preservesPartitioning,
      isOrderSensitive,
      preservesPartitionSizes)
  }
}
