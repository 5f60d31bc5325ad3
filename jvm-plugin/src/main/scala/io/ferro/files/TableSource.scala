package io.ferro.files

import org.apache.hadoop.fs.{BlockLocation, LocatedFileStatus, Path}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.util.{METADATA_COL_ATTR_KEY, ResolveDefaultColumns}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.ferro.shim.{Shim, SparkInternals}
import org.apache.spark.sql.types.StructType

/** The files that a plan node reads. A table format gives the scan its own. */
trait TableSource {
  def session: SparkSession

  /** The stored columns, the partition columns, and perhaps that of [[FileNames]]. */
  def output: Seq[Attribute]

  final def namesFiles: Boolean = output.exists(FileNames.isOne)

  def partitionSchema: StructType

  def hadoop: HadoopSettings

  /** Each task's splits. They are Spark's own unless `largeTasks` allows others. */
  def tasks(largeTasks: Boolean): Vector[Vector[PartitionedFile]]

  /** Those that hold most of a task's bytes. */
  def hosts(task: Seq[PartitionedFile]): Seq[String]

  /** Spark's `FileScanRDD` for the node, which reads whatever native code hands back. */
  def sparkReader: RDD[InternalRow]
}

/** A table of Spark's own file source. */
final class FileSourceTable(scan: FileSourceScanExec) extends TableSource {
  override def session: SparkSession = scan.session
  override def output: Seq[Attribute] = scan.output
  override def partitionSchema: StructType = scan.relation.partitionSchema
  override def hadoop: HadoopSettings = new HadoopSettings(session, scan.relation.options)
  override def sparkReader: RDD[InternalRow] = SparkInternals.inputRDD(scan)

  override def tasks(largeTasks: Boolean): Vector[Vector[PartitionedFile]] =
    ScanTasks.of(scan, largeTasks)

  private lazy val blocks: Map[Path, Array[BlockLocation]] =
    Shim.statuses(scan.selectedPartitions).collect { case file: LocatedFileStatus =>
      file.getPath -> file.getBlockLocations
    }.toMap

  override def hosts(task: Seq[PartitionedFile]): Seq[String] = {
    val shares = for {
      split <- task
      block <- blocks.getOrElse(split.toPath, Array.empty[BlockLocation]).toSeq
      end = (split.start + split.length).min(block.getOffset + block.getLength)
      bytes = end - split.start.max(block.getOffset) if bytes > 0
      host <- block.getHosts.toSeq if host != "localhost"
    } yield host -> bytes
    val totals = shares.groupMap(_._1)(_._2).toSeq.map { case (host, bytes) => (-bytes.sum, host) }
    totals.sorted.take(FileSourceTable.MostHosts).map(_._2)
  }
}

object FileSourceTable {

  /** As many as Spark names. */
  private val MostHosts = 3

  /** Why no format can read this scan. */
  def refusal(scan: FileSourceScanExec): Option[String] =
    if (scan.bucketedScan || scan.optionalBucketSet.isDefined) Some("it reads by bucket")
    else if (scan.output.exists(isMetadata)) Some("it reads metadata columns")
    else
      Option.when(ResolveDefaultColumns.hasExistenceDefaultValues(scan.requiredSchema))(
        "a column has a default value")

  private def isMetadata(column: Attribute) =
    column.metadata.contains(METADATA_COL_ATTR_KEY) ||
      column.name == ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME
}
