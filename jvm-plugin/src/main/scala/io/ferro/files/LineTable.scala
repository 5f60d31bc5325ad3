package io.ferro.files

import java.io.ByteArrayOutputStream

import scala.collection.mutable
import scala.util.control.NonFatal

import org.apache.spark.TaskContext
import org.apache.spark.paths.SparkPath
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{FilePartition, PartitionedFile}
import org.apache.spark.sql.execution.ferro.files.SparkLines
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types.StringType

/** A table of CSV or JSON files, any of which may be compressed. */
class LineTable(scan: FileSourceScanExec, separator: Option[Array[Byte]])
    extends FileSourceTable(scan) {
  private lazy val conf = hadoop.whole
  private lazy val text = new CompressedText(sparkLines, separator.getOrElse(Array('\n'.toByte)))
  private val byExtension = mutable.Map.empty[String, Boolean]

  protected final def sparkLines: RDD[InternalRow] = SparkLines(scan, conf, separator)

  /** Hadoop knows a compressed file by its extension. */
  final def isCompressed(file: PartitionedFile): Boolean = {
    val name = file.urlEncodedPath.drop(file.urlEncodedPath.lastIndexOf('/'))
    name.contains('.') &&
    byExtension.getOrElseUpdate(
      name.drop(name.lastIndexOf('.')),
      Shim.isCompressed(conf, file.toPath))
  }

  override def decompressor(file: PartitionedFile): Option[CompressedText] =
    Option.when(isCompressed(file))(text)

  /** Why no format of lines can read this table. */
  final def refusal(corruptColumn: String): Option[String] = {
    val schema = scan.requiredSchema
    val corrupt = scan.relation.dataSchema.find(_.name == corruptColumn)
    if (schema.exists(!_.nullable)) Some("a column cannot be null")
    else if (ResolveDefaultColumns.hasExistenceDefaultValues(schema))
      Some("a column has a default value")
    else if (SparkLines.ignoresCorruptFiles(scan)) Some("it ignores corrupt files")
    else if (hadoop.get(LineTable.MaxLineLengthKey).isDefined)
      Some(s"${LineTable.MaxLineLengthKey} is set")
    else if (corrupt.exists(field => field.dataType != StringType || !field.nullable))
      Some("the column for corrupt records is not a plain string")
    else Option.when(schema.map(_.name) == Seq(corruptColumn))("it reads only the corrupt records")
  }
}

private object LineTable {

  /** Hadoop then skips long lines. */
  private val MaxLineLengthKey = "mapreduce.input.linerecordreader.line.maxlength"
}

/**
 * Has Hadoop decompress files, so its codecs and its errors hold. `lines` is a [[SparkLines]]. Its last row
 * may have null in place of a line, and then the offset from which Spark must read.
 */
final class CompressedText(lines: RDD[InternalRow], lineEnd: Array[Byte]) extends Serializable {
  def reader(context: TaskContext): Reader = new Reader(context)

  final class Reader(context: TaskContext) {
    private var open = Option.empty[Iterator[InternalRow]]
    private var failure = Option.empty[Throwable]
    private var rest = Option.empty[Long]

    /** Where the text that `next` has left to Spark starts. */
    def takeRest(): Option[Long] =
      try rest
      finally rest = None

    /** As `TaskHost.readText`. The lines before an error come first, since a limit may want no more. */
    def next(uri: String, start: Long, length: Long, bytes: Int): Array[Byte] = {
      val rows = open.getOrElse {
        val file = PartitionedFile(InternalRow.empty, SparkPath.fromUrlString(uri), start, length)
        lines.compute(FilePartition(0, Array(file)), context)
      }
      val text = new ByteArrayOutputStream
      try
        while (failure.isEmpty && text.size < bytes && rows.hasNext) {
          val row = rows.next()
          if (row.isNullAt(0)) rest = Some(row.getLong(1))
          else {
            text.write(row.getBinary(0))
            text.write(lineEnd)
          }
        }
      catch { case NonFatal(error) => failure = Some(error) }
      open = Option.when(text.size > 0)(rows)
      if (text.size > 0 || rest.isDefined) text.toByteArray
      else failure.fold(null: Array[Byte])(throw _)
    }
  }
}
