package org.apache.spark.sql.execution.ferro.shim

import org.apache.hadoop.fs.FileStatus
import org.apache.spark.{Partition, ShuffleDependency, SparkConf, SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.rdd.RDD
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.{ShuffleManager, ShuffleWriteProcessor}
import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.expressions.{BasePredicate, EvalMode, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.execution.{
  PartitionedFileUtil,
  SampleExec,
  SparkPlan,
  SubqueryBroadcastExec
}
import org.apache.spark.sql.execution.datasources.{PartitionDirectory, PartitionedFile}
import org.apache.spark.sql.execution.exchange.{BroadcastExchangeExec, BroadcastExchangeLike}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.StructType

object Shim extends SparkShim {
  def evalMode(sum: Sum): EvalMode.Value = sum.evalMode
  def seed(sample: SampleExec): Long = sample.seed

  type FileListing = Array[PartitionDirectory]

  def files(listing: FileListing): Array[PartitionedFile] =
    for (folder <- listing; file <- folder.files)
      yield PartitionedFileUtil.getPartitionedFile(file, file.getPath, folder.values)

  def statuses(listing: FileListing): Iterator[FileStatus] =
    listing.iterator.flatMap(_.files).map(_.fileStatus)

  def partitionCount(listing: FileListing): Int = listing.length

  def prune(listing: FileListing, keep: BasePredicate): FileListing =
    listing.filter(folder => keep.eval(folder.values))

  def prunesColumns(options: CSVOptions, output: StructType): Boolean =
    options.isColumnPruningEnabled

  def keyIndices(subquery: SubqueryBroadcastExec): Seq[Int] = Seq(subquery.index)

  def subqueryBroadcast(
      name: String,
      indices: Seq[Int],
      keys: Seq[Expression],
      child: SparkPlan): SparkPlan =
    SubqueryBroadcastExec(name, indices.head, keys, child)

  def maxBroadcastBytes(conf: SQLConf): Long = BroadcastExchangeExec.MAX_BROADCAST_TABLE_BYTES

  def cancel(exchange: BroadcastExchangeLike, reason: String): Unit = {
    exchange.session.sparkContext.cancelJobsWithTag(exchange.jobTag)
    exchange.relationFuture.cancel(true)
  }

  def memoryOverhead(conf: SparkConf, factor: Double): Long =
    ResourceProfile.calculateOverHeadMemory(
      conf.get(config.EXECUTOR_MEMORY_OVERHEAD),
      conf.get(config.EXECUTOR_MEMORY),
      factor)

  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager = env.shuffleManager
}

private[ferro] abstract class MapOutputWriter extends ShuffleWriteProcessor {
  protected def writeRecords(
      records: => Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext): MapStatus

  final override def write(
      rdd: RDD[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext,
      partition: Partition): MapStatus =
    writeRecords(rdd.iterator(partition, context), dependency, mapId, context)
}
