package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.ClassTag

import org.apache.spark.{Partitioner, ShuffleDependency, SparkEnv}
import org.apache.spark.rdd.RDD
import org.apache.spark.serializer.Serializer
import org.apache.spark.shuffle.{ShuffleManager, ShuffleWriteProcessor}
import org.apache.spark.shuffle.checksum.RowBasedChecksum
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.SampleExec
import org.apache.spark.sql.internal.SQLConf

object Shim extends Spark41Shim with WorkersByPid {

  def seed(sample: SampleExec): Long = sample.seed

  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager = env.shuffleManager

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
      conf.shuffleChecksumMismatchFullRetryEnabled)

  def mergeCardinalityViolation: Throwable = QueryExecutionErrors.mergeCardinalityViolationError()
}

private[ferro] abstract class CountedRDD[T: ClassTag](parent: RDD[_]) extends MapAwareRDD[T](parent)
