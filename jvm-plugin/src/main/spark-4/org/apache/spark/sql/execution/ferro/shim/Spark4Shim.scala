package org.apache.spark.sql.execution.ferro.shim

import scala.util.Try

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.spark.{ShuffleDependency, SparkConf, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.io.HadoopCodecStreams
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.scheduler.MapStatus
import org.apache.spark.shuffle.ShuffleWriteProcessor
import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.expressions.{
  BasePredicate,
  BinaryArithmetic,
  EvalMode,
  Expression
}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Mode, Sum}
import org.apache.spark.sql.catalyst.plans.physical.{Partitioning, UnknownPartitioning}
import org.apache.spark.sql.execution.{ScanFileListing, SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.v2.FileDataSourceV2
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, StringType, StructType, VariantType}

/** Spark 4's form of the calls that differ between versions. Each version has its `Shim`. */
abstract class Spark4Shim {

  /** Whether a plugin can still choose the shuffle manager. */
  val pluginsStartFirst: Boolean = true

  /** Whether Spark reads a file's column as a wider type, such as an int as a long. */
  val widensParquetTypes: Boolean = true

  /** Whether Spark's reader decodes BYTE_STREAM_SPLIT. */
  def readsSplitStreams: Boolean = false

  def evalMode(e: BinaryArithmetic): EvalMode.Value = e.evalMode
  def evalMode(sum: Sum): EvalMode.Value = sum.evalContext.evalMode

  /** Among values that are equally frequent, if the query gives an order. */
  def prefersGreatest(mode: Mode): Option[Boolean] = mode.reverseOpt.map(!_)

  def hasDefaultCollation(text: StringType): Boolean = text.collationId == StringType.collationId

  def isVariant(dataType: DataType): Boolean = dataType.isInstanceOf[VariantType]

  /** Whether a filter's generated code computes what it repeats only once. */
  def filtersShareSubexpressions(conf: SQLConf): Boolean = false

  /** Whether a union with this partitioning reads one partition of each input in a task. */
  def isShared(ofUnion: Partitioning): Boolean = !ofUnion.isInstanceOf[UnknownPartitioning]

  type FileListing = ScanFileListing

  def files(listing: FileListing): Array[PartitionedFile] = listing.toPartitionArray
  def statuses(listing: FileListing): Iterator[FileStatus] =
    listing.filePartitionIterator.flatMap(_.files).map(_.fileStatus)

  def partitionCount(listing: FileListing): Int = listing.partitionCount

  def prune(listing: FileListing, keep: BasePredicate): FileListing =
    listing.filterAndPruneFiles(keep, Nil)

  def isCompressed(conf: Configuration, path: Path): Boolean =
    HadoopCodecStreams.getDecompressionCodec(conf, path).isDefined

  def prunesColumns(options: CSVOptions, output: StructType): Boolean =
    options.isColumnPruningEnabled(output)

  /** In the words of Spark's own scan. */
  def errorInFile(path: String, cause: Throwable): Throwable =
    Try(FileDataSourceV2.attachFilePath(path, cause)).toEither.merge

  def keyIndices(subquery: SubqueryBroadcastExec): Seq[Int] = subquery.indices

  def subqueryBroadcast(
      name: String,
      indices: Seq[Int],
      keys: Seq[Expression],
      child: SparkPlan): SparkPlan =
    SubqueryBroadcastExec(name, indices, keys, child)

  def maxBroadcastBytes(conf: SQLConf): Long = conf.maxBroadcastTableSizeInBytes

  def cancel(exchange: BroadcastExchangeLike, reason: String): Unit =
    exchange.cancelBroadcastJob(Some(reason))

  /** An executor's, in MiB. */
  def memoryOverhead(conf: SparkConf, factor: Double): Long =
    ResourceProfile.calculateOverHeadMemory(
      conf.get(config.EXECUTOR_MEMORY_OVERHEAD),
      conf.get(config.EXECUTOR_MIN_MEMORY_OVERHEAD),
      conf.get(config.EXECUTOR_MEMORY),
      factor)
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
