package io.ferro.files

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{BlockLocation, LocatedFileStatus, Path}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Literal}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FileFormat, PartitionedFile}
import org.apache.spark.sql.execution.ferro.shim.{Shim, SparkInternals}

/** A column that has one value for each split, in Catalyst's internal form. */
final case class SplitConstant(column: Attribute, value: PartitionedFile => Any)

/** Rows of files that a table format has set apart, for a column that is filled with `marks`. */
trait RowMarks extends Serializable {

  /** A name for those of a file, and whether they are all but the rows that it names. */
  def of(file: PartitionedFile): Option[(String, Boolean)]

  /** As `RemoteFiles.markedRows`. */
  def load(name: String, conf: Configuration): Array[Long]
}

/** The files that a plan node reads. A table format gives the scan its own. */
trait TableSource {
  def session: SparkSession

  /** The columns that the format decodes. */
  def stored: Seq[Attribute]

  /** Those that follow: partition columns, metadata, and that of [[FileNames]]. */
  def constants: Seq[SplitConstant]

  final def output: Seq[Attribute] = stored ++ constants.map(_.column)

  def hadoop: HadoopSettings

  /** Each task's splits. They are Spark's own unless `largeTasks` allows others. */
  def tasks(largeTasks: Boolean, mayLeaveRows: Boolean): Vector[Vector[PartitionedFile]]

  /** Those that hold most of a task's bytes. */
  def hosts(task: Seq[PartitionedFile]): Seq[String]

  /** A `FileScanRDD` for whatever native code hands back. It may leave out the last constants. */
  def sparkReader: RDD[InternalRow]

  def marks: Option[RowMarks] = None

  /** For a file of lines that is compressed as a whole, what reads its text. */
  def decompressor(file: PartitionedFile): Option[CompressedText] = None
}

/** A table of Spark's own file source. */
class FileSourceTable(scan: FileSourceScanExec) extends TableSource {
  private val relation = scan.relation

  override def session: SparkSession = scan.session
  override def stored: Seq[Attribute] = scan.output.take(scan.requiredSchema.length)
  override def hadoop: HadoopSettings = new HadoopSettings(session, relation.options)
  override def sparkReader: RDD[InternalRow] = SparkInternals.inputRDD(scan)

  override def constants: Seq[SplitConstant] =
    scan.output.drop(scan.requiredSchema.length).zipWithIndex.map {
      case (column, at) if at < relation.partitionSchema.length =>
        SplitConstant(column, _.partitionValues.get(at, column.dataType))
      case (column, _) if FileNames.isOne(column) => FileNames.constant(column)
      case (column, _) =>
        val extractor = relation.fileFormat.fileConstantMetadataExtractors.get(column.name)
        def value(file: PartitionedFile) = extractor.fold(
          file.otherConstantMetadataColumnValues.getOrElse(column.name, null))(_(file))
        SplitConstant(column, file => Literal(value(file)).value)
    }

  override def tasks(
      largeTasks: Boolean,
      mayLeaveRows: Boolean): Vector[Vector[PartitionedFile]] = {
    val showsSplits = constants.exists(it => FileSourceTable.BlockColumns(it.column.name))
    ScanTasks.of(scan, largeTasks && !showsSplits, mayLeaveRows, decompressor(_).isDefined)
  }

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

private object FileSourceTable {

  /** As many as Spark names. */
  private val MostHosts = 3

  private val BlockColumns = Set(FileFormat.FILE_BLOCK_START, FileFormat.FILE_BLOCK_LENGTH)
}
