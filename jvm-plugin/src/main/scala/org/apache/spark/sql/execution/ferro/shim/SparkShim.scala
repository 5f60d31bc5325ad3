package org.apache.spark.sql.execution.ferro.shim

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{FileStatus, Path}
import org.apache.hadoop.io.compress.CompressionCodecFactory
import org.apache.spark.{SparkConf, SparkEnv}
import org.apache.spark.shuffle.ShuffleManager
import org.apache.spark.sql.catalyst.csv.CSVOptions
import org.apache.spark.sql.catalyst.expressions.{
  BasePredicate,
  BinaryArithmetic,
  EvalMode,
  Expression
}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Mode, Sum}
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SampleExec, SparkPlan, SubqueryBroadcastExec}
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, StringType, StructType}

/** The calls that differ between versions. Each has its `Shim`, and the bodies here are the oldest's. */
trait SparkShim {

  /** Whether a plugin can still choose the shuffle manager. */
  def pluginsStartFirst: Boolean = false

  /** Whether Spark reads a file's column as a wider type, such as an int as a long. */
  def widensParquetTypes: Boolean = false

  /** Whether Spark's reader decodes BYTE_STREAM_SPLIT. */
  def readsSplitStreams: Boolean = false

  /** The method is protected, though each class has a public field for it. */
  def evalMode(e: BinaryArithmetic): EvalMode.Value =
    e.getClass.getMethod("evalMode").invoke(e).asInstanceOf[EvalMode.Value]

  def evalMode(sum: Sum): EvalMode.Value
  def seed(sample: SampleExec): Long

  /** Among values that are equally frequent, if the query gives an order. */
  def prefersGreatest(mode: Mode): Option[Boolean] = None

  def hasDefaultCollation(text: StringType): Boolean = true
  def isVariant(dataType: DataType): Boolean = false

  /** Whether a filter's generated code computes what it repeats only once. */
  def filtersShareSubexpressions(conf: SQLConf): Boolean = false

  /** Whether a union with this partitioning reads one partition of each input in a task. */
  def isShared(ofUnion: Partitioning): Boolean = false

  type FileListing

  def files(listing: FileListing): Array[PartitionedFile]
  def statuses(listing: FileListing): Iterator[FileStatus]
  def partitionCount(listing: FileListing): Int
  def prune(listing: FileListing, keep: BasePredicate): FileListing

  def isCompressed(conf: Configuration, path: Path): Boolean =
    new CompressionCodecFactory(conf).getCodec(path) != null

  def prunesColumns(options: CSVOptions, output: StructType): Boolean

  /** In the words of Spark's own scan. */
  def errorInFile(path: String, cause: Throwable): Throwable = cause

  /** In the words of Spark's own writer, where its task does not add them. */
  def errorInWrite(path: String, cause: Throwable): Throwable = cause

  def keyIndices(subquery: SubqueryBroadcastExec): Seq[Int]

  def subqueryBroadcast(
      name: String,
      indices: Seq[Int],
      keys: Seq[Expression],
      child: SparkPlan): SparkPlan

  def maxBroadcastBytes(conf: SQLConf): Long
  def cancel(exchange: BroadcastExchangeLike, reason: String): Unit

  /** An executor's, in MiB. */
  def memoryOverhead(conf: SparkConf, factor: Double): Long

  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager
}
