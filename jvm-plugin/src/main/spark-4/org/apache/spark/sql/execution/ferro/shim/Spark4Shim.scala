package org.apache.spark.sql.execution.ferro.shim

import scala.util.Try

import org.apache.hadoop.fs.FileStatus
import org.apache.spark.{ShuffleDependency, SparkConf, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.expressions.{BasePredicate, Expression}
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, UnknownPartitioning}
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution.{ScanFileListing, SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.types.{DataType, StringType, StructType, VariantType}

/** What Spark 4.0 changed. */
abstract class Spark4Shim extends SparkShim {
  override def pluginsStartFirst: Boolean = true
  override def widensParquetTypes: Boolean = true
  override def prefersGreatest(mode: Mode): Option[Boolean] = mode.reverseOpt.map(!_)
  override def isVariant(dataType: DataType): Boolean = dataType.isInstanceOf[VariantType]
  override def isShared(ofUnion: Partitioning): Boolean = !ofUnion.isInstanceOf[UnknownPartitioning]

  override def hasDefaultCollation(text: StringType): Boolean =
    text.collationId == StringType.collationId

  type FileListing = ScanFileListing

  def files(listing: FileListing): Array[PartitionedFile] = listing.toPartitionArray
  def statuses(listing: FileListing): Iterator[FileStatus] =
    listing.filePartitionIterator.flatMap(_.files).map(_.fileStatus)

  def partitionCount(listing: FileListing): Int = listing.partitionCount

  def prune(listing: FileListing, keep: BasePredicate): FileListing =
    listing.filterAndPruneFiles(keep, Nil)

  def prunesColumns(options: CSVOptions, output: StructType): Boolean =
    options.isColumnPruningEnabled(output)

  override def errorInFile(path: String, cause: Throwable): Throwable =
    Try(FileDataSourceV2.attachFilePath(path, cause)).toEither.merge

  override def errorInWrite(path: String, cause: Throwable): Throwable =
    QueryExecutionErrors.taskFailedWhileWritingRowsError(path, cause)

  def keyIndices(subquery: SubqueryBroadcastExec): Seq[Int] = subquery.indices

  def subqueryBroadcast(
      name: String,
      indices: Seq[Int],
      keys: Seq[Expression],
      child: SparkPlan): SparkPlan =
    SubqueryBroadcastExec(name, indices, keys, child)

  def cancel(exchange: BroadcastExchangeLike, reason: String): Unit =
    exchange.cancelBroadcastJob(Some(reason))

  def memoryOverhead(conf: SparkConf, factor: Double): Long =
    ResourceProfile.calculateOverHeadMemory(
      conf.get(config.EXECUTOR_MEMORY_OVERHEAD),
      conf.get(config.EXECUTOR_MIN_MEMORY_OVERHEAD),
      conf.get(config.EXECUTOR_MEMORY),
      factor)
}

/** What Spark knows of a Python worker's process, before 4.3. */
trait WorkersByPid {
  type WorkerHandle = Int

  def pid(worker: WorkerHandle): Option[Long] = Some(worker.toLong)
}

private[ferro] abstract class MapOutputWriter extends ShuffleWriteProcessor {
  protected def writeRecords(
      records: => Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      context: TaskContext): MapStatus

  final override def write(
      records: Iterator[_],
      dependency: ShuffleDependency[_, _, _],
      mapId: Long,
      mapIndex: Int,
      context: TaskContext): MapStatus = writeRecords(records, dependency, mapId, context)
}
