package io.ferro.files

import scala.jdk.CollectionConverters._

import org.apache.spark.{Partition, SparkException, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.JoinedRow
import org.apache.spark.sql.execution.datasources.{FilePartition, PartitionedFile}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.util.SerializableConfiguration
import org.slf4j.LoggerFactory

import io.ferro.batch.RowPacker
import io.ferro.conf.Settings
import io.ferro.jni.RemoteFiles
import io.ferro.lower.Table
import io.ferro.runtime.{Feed, OnDriver, ParameterRDD, ParameterSlot}
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.struct

/**
 * Gives a scan its splits, and has Spark read whatever native code hands back.
 *
 * @param hadoopConf
 *   for a scan with files that are not local, or with marks
 */
final class ScanSlot(
    splits: ParameterRDD,
    hadoopConf: Option[Broadcast[SerializableConfiguration]],
    reader: OnDriver[SparkReader],
    compressed: Option[CompressedText],
    marks: Option[RowMarks],
    strict: Boolean)
    extends ParameterSlot(splits) {

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(Iterator.empty, super.open(partition, context).parameters) {
      override def remoteFiles: RemoteFiles =
        hadoopConf.map(conf => new HadoopFiles(conf.value.value, marks, context)).orNull

      private lazy val lines = compressed.get.reader(context)

      override def readText(uri: String, start: Long, length: Long, bytes: Int): Array[Byte] =
        lines.next(uri, start, length, bytes)

      override def readWithSpark(split: Int, start: Long, length: Long, reason: String): Unit = {
        // A read that the kill interrupted is no reason to read again.
        SparkInternals.throwIfKilled(context)
        val (whole, constants) = reader.value.tasks(partition.index)(split)
        val file = whole.copy(
          start = compressed.flatMap(_ => lines.takeRest()).getOrElse(start),
          length = length)
        pieces = reader.value.read(file, constants, context)
        ScanSlot.reportHandover(file.urlEncodedPath, reason, strict, pieces)
      }
    }
}

object ScanSlot {

  /** The file systems for `file:` that only read the disk. */
  private val PlainDisks = Set(
    "org.apache.hadoop.fs.LocalFileSystem",
    "org.apache.hadoop.hive.ql.io.ProxyLocalFileSystem")

  def readsDisk(hadoop: HadoopSettings): Boolean = hadoop.get("fs.file.impl").forall(PlainDisks)

  def reportHandover(
      path: String,
      reason: String,
      strict: Boolean,
      rows: Iterator[AnyRef]): Unit = {
    val text = s"Ferro leaves $path to Spark's reader: $reason"
    if (strict) {
      // If Spark cannot read it either, Spark's error is the right one.
      rows.foreach(_ => ())
      throw new SparkException(s"$text (an error because ${Settings.Strict.key} is on)")
    }
    LoggerFactory.getLogger("io.ferro").warn(text)
  }

  def apply(table: TableSource, tasks: Vector[Vector[PartitionedFile]]): ScanSlot = {
    val (spark, hadoop) = (table.session.sparkContext, table.hadoop)
    val constants = table.constants
    val readsDisk = ScanSlot.readsDisk(hadoop)
    def isLocal(file: PartitionedFile) =
      readsDisk && table.decompressor(file).isEmpty && Option(file.pathUri.getScheme).forall(
        _ == "file")
    def split(file: PartitionedFile): Message = struct(
      "path" -> (if (isLocal(file)) file.pathUri.getPath else file.pathUri.toString),
      "start" -> file.start,
      "length" -> file.length,
      "partition_values" -> constants.map(it => Types.scalar(it.value(file), it.column.dataType)),
      "is_compressed" -> table.decompressor(file).isDefined,
      "marks" -> table.marks.flatMap(_.of(file)).map { case (name, inverted) =>
        struct("name" -> name, "inverted" -> inverted)
      }
    )
    def withConstants = tasks.map(_.map(file => file -> constants.map(_.value(file)).toVector))
    val splits = tasks.map(files => Message.fromSeq(files.map(split)))
    new ScanSlot(
      new ParameterRDD(spark, splits, task => table.hosts(tasks(task))),
      Option.unless(table.marks.isEmpty && tasks.forall(_.forall(isLocal)))(spark.broadcast(
        new SerializableConfiguration(hadoop.whole))),
      OnDriver(new SparkReader(table.sparkReader, withConstants, Table.types(table.output))),
      tasks.iterator.flatten.flatMap(table.decompressor).nextOption(),
      table.marks,
      Settings.Strict(table.session.sessionState.conf)
    )
  }
}

/** `files` is Spark's own `FileScanRDD`, which knows what to skip and how to word an error. */
final class SparkReader(
    files: RDD[InternalRow],
    val tasks: Vector[Vector[(PartitionedFile, Seq[Any])]],
    types: Array[DataType])
    extends Serializable {

  def read(
      file: PartitionedFile,
      constants: Seq[Any],
      context: TaskContext): Iterator[Array[Byte]] = {
    // Despite its type, the vectorized reader gives batches.
    val items: Iterator[Any] = files.compute(FilePartition(0, Array(file)), context)
    val rows = items.flatMap {
      case batch: ColumnarBatch => batch.rowIterator.asScala
      case row => Iterator.single(row.asInstanceOf[InternalRow])
    }
    val (joined, lastOnes) =
      (new JoinedRow, constants.tails.map(InternalRow.fromSeq).toVector.reverse)
    def completed(row: InternalRow) =
      if (row.numFields == types.length) row
      else joined(row, lastOnes(types.length - row.numFields))
    RowPacker.batches(types, rows.map(completed))
  }
}
