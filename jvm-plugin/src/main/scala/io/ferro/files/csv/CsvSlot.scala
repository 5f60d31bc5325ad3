package io.ferro.files.csv

import java.io.ByteArrayInputStream
import java.nio.charset.StandardCharsets.UTF_8

import scala.util.control.NonFatal

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{GenericInternalRow, JoinedRow}
import org.apache.spark.sql.execution.ferro.files.SparkCsv
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types._

import io.ferro.batch.{RowPacker, RowReader}
import io.ferro.files.ScanSlot
import io.ferro.jni.RemoteFiles
import io.ferro.runtime.{Feed, OnDriver, Slot}

/**
 * A scan's slot that also has Spark parse single lines, as `native/plan/src/csv.rs` describes.
 *
 * @param paths
 *   of each task's splits
 */
final class CsvSlot(
    files: ScanSlot,
    csv: SparkCsv,
    filters: Seq[Filter],
    paths: OnDriver[Vector[Vector[String]]],
    linesParsed: SQLMetric)
    extends Slot {

  override def rdd: Option[RDD[_]] = files.rdd

  override def open(partition: Partition, context: TaskContext): Feed =
    new Lines(files.open(partition, context), partition.index)

  private final class Lines(splits: Feed, task: Int)
      extends Feed(Iterator.empty, splits.parameters) {
    private val questionTypes = Array[DataType](IntegerType, LongType, BinaryType)
    private val answerTypes = BooleanType +: csv.output.fields.map(_.dataType)
    private val isKept = InternalRow(true)
    private val dropped =
      new JoinedRow(InternalRow(false), new GenericInternalRow(csv.output.length))

    private var parser: Option[(Int, csv.Parser)] = None
    private var error: Option[Throwable] = None

    override def remoteFiles: RemoteFiles = splits.remoteFiles

    override def readText(uri: String, start: Long, length: Long, bytes: Int): Array[Byte] =
      splits.readText(uri, start, length, bytes)

    override def readWithSpark(split: Int, start: Long, length: Long, reason: String): Unit = {
      splits.readWithSpark(split, start, length, reason)
      pieces = Iterator.continually(splits.next()).takeWhile(_ != null)
    }

    override def evaluate(packed: Array[Byte]): Unit = {
      error.foreach(throw _)
      val lines = RowReader.rows(questionTypes, packed).map(new Line(_)).buffered
      if (lines.head.rank < 0) attempt(lines.head)(checkHeader).getOrElse(throw error.get)
      else {
        val answers = lines.map(attempt(_)(parse)).takeWhile(_.isDefined).flatten
        pieces = RowPacker.batches(answerTypes, answers)
      }
    }

    private final class Line(row: InternalRow) {
      val split: Int = row.getInt(0)
      val rank: Long = row.getLong(1)
      val text = new String(row.getBinary(2), UTF_8)

      def path: String = paths.value(task)(split)
    }

    private def checkHeader(line: Line): Unit =
      if (csv.options.multiLine) parseRecord(line)
      else parserFor(line).checkHeader(line.text, line.path)

    private def parseRecord(line: Line) = {
      val text = new ByteArrayInputStream(CsvRecords.restore(line.text).getBytes(UTF_8))
      parserFor(line).parseStream(text, line.path, startsFile = line.rank < 0).nextOption()
    }

    private def parse(line: Line): InternalRow = {
      linesParsed += 1
      val row = if (csv.options.multiLine) parseRecord(line) else parserFor(line).parse(line.text)
      row.fold(dropped)(new JoinedRow(isKept, _))
    }

    /** Keeps the error, in the words of Spark's own scan. */
    private def attempt[T](line: Line)(work: Line => T): Option[T] =
      try Some(work(line))
      catch {
        case NonFatal(cause) =>
          error = Some(Shim.errorInFile(line.path, cause))
          None
      }

    private def parserFor(line: Line): csv.Parser = {
      if (!parser.exists(_._1 == line.split)) {
        parser = Some(line.split -> new csv.Parser(filters))
        if (line.rank > 0 && !csv.options.multiLine) parser.foreach(_._2.passFirstLine())
      }
      parser.get._2
    }
  }
}
