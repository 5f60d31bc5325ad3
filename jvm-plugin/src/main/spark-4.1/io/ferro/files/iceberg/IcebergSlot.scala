package io.ferro.files.iceberg

import java.nio.ByteBuffer
import java.util.Collections

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.hadoop.fs.Path
import org.apache.iceberg.{
  BaseScanTaskGroup,
  DataFile,
  DeleteFile,
  FileContent,
  FileScanTask,
  MetadataColumns,
  PartitionSpec,
  Partitioning,
  ScanTask,
  ScanTaskGroup,
  Schema,
  Table
}
import org.apache.iceberg.data.BaseDeleteLoader
import org.apache.iceberg.expressions.{Expression => Residual}
import org.apache.iceberg.io.FileIO
import org.apache.iceberg.spark.SparkUtil
import org.apache.iceberg.util.PartitionUtil
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression, UnsafeProjection}
import org.apache.spark.sql.connector.read.{InputPartition, PartitionReader}
import org.apache.spark.sql.execution.datasources.v2.DataSourceRDDPartition
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.types.DataType

import io.ferro.batch.RowPacker
import io.ferro.files.{ScanSlot, TaskFiles}
import io.ferro.files.Library.{call, create}
import io.ferro.jni.RemoteFiles
import io.ferro.runtime.{Feed, Slot}
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.struct

/**
 * Makes a scan's splits of the tasks in Iceberg's partitions, and has Iceberg read whatever native code
 * hands back.
 *
 * @param scanned
 *   the native scan's columns, of the `output` that Iceberg's reader gives
 * @param constants
 *   the id and the type of each that has one value for a split
 */
private final class IcebergSlot(
    partitions: RDD[InternalRow],
    output: Seq[Attribute],
    scanned: Seq[Expression],
    constants: Seq[(Int, DataType)],
    readsDisk: Boolean,
    strict: Boolean)
    extends Slot {
  import IcebergSlot._

  override def rdd: Option[RDD[_]] = Some(partitions)

  override def open(partition: Partition, context: TaskContext): Feed = {
    val splits = inputsOf(partition).flatMap(input =>
      tasksOf(input).map(task => new Split(input, task.asFileScanTask))).toVector
    new Feed(
      Iterator.empty,
      Message.fromSeq(splits.zipWithIndex.map { case (split, at) => split.message(at) }).encode) {
      override def remoteFiles: RemoteFiles =
        new Files(splits, context)

      override def readWithSpark(split: Int, start: Long, length: Long, reason: String): Unit = {
        SparkInternals.throwIfKilled(context)
        val rows =
          splits(split).read(start, length, context).map(UnsafeProjection.create(scanned, output))
        pieces = RowPacker.batches(scanned.map(_.dataType).toArray, rows)
        ScanSlot.reportHandover(splits(split).path, reason, strict, pieces)
      }
    }
  }

  private final class Split(input: InputPartition, val task: FileScanTask) {
    val files: FileIO = call[FileIO](input, "io")
    private def table = call[Table](input, "table")

    /** Native code itself opens one that starts with a slash. */
    val path: String = {
      val uri = new Path(task.file.location).toUri
      if (!Option(uri.getScheme).forall(_ == "file")) task.file.location
      else if (readsDisk && uri.getPath.startsWith("/")) uri.getPath
      else s"file:${uri.getPath}"
    }

    def message(number: Int): Message = {
      lazy val values = PartitionUtil.constantsMap(
        task,
        Partitioning.partitionType(table),
        SparkUtil.internalToSpark(_, _))
      struct(
        "path" -> path,
        "start" -> task.start,
        "length" -> task.length,
        "partition_values" -> constants.map { case (id, dataType) =>
          Types.scalar(values.get(id), dataType)
        },
        "marks" -> Option.unless(task.deletes.isEmpty)(struct(
          "name" -> number.toString,
          "inverted" -> false))
      )
    }

    def read(start: Long, length: Long, context: TaskContext): Iterator[InternalRow] = {
      val reader = open(new Stretch(task, start, length), call[Schema](input, "projection"))
      context.addTaskCompletionListener[Unit](_ => reader.close())
      rowsOf(reader)
    }

    /** Under equality deletes, Iceberg's reader goes through the columns that those compare. */
    def deletedRows(): Array[Long] = {
      val rows = mutable.ArrayBuilder.make[Long]
      if (task.deletes.asScala.exists(_.content == FileContent.EQUALITY_DELETES)) {
        val places = new Schema(MetadataColumns.ROW_POSITION, MetadataColumns.IS_DELETED)
        Using.resource(open(task, places)) { reader =>
          rowsOf(reader).foreach(row => if (row.getBoolean(1)) rows += row.getLong(0))
        }
      } else {
        val loader = new BaseDeleteLoader((file: DeleteFile) => files.newInputFile(file))
        loader.loadPositionDeletes(task.deletes, task.file.location).forEach(row => rows += row)
      }
      rows.result()
    }

    private def open(stretch: FileScanTask, columns: Schema): PartitionReader[InternalRow] = {
      val group = new BaseScanTaskGroup[FileScanTask](Collections.singletonList(stretch))
      val flags = Seq("isCaseSensitive", "cacheDeleteFilesOnExecutors").map(call[AnyRef](input, _))
      create(
        "org.apache.iceberg.spark.source.RowDataReader",
        Seq(table, files, group, columns) ++ flags: _*)
    }

    private def rowsOf(reader: PartitionReader[InternalRow]) =
      Iterator.continually(reader).takeWhile(_.next()).map(_.get)
  }

  /** Through the table's own `FileIO`. A split's marks have its number as their name. */
  private final class Files(splits: Vector[Split], context: TaskContext)
      extends TaskFiles(context) {
    private val byPath = splits.map(split => split.path -> split).toMap

    override def open(path: String): RemoteFiles.File = new RemoteFiles.File {
      private val split = byPath(path)

      override def length: Long = split.task.file.fileSizeInBytes
      override def identity: String = null

      override def read(positions: Array[Long], targets: Array[ByteBuffer]): Unit = whileWanted {
        Using.resource(split.files.newInputFile(split.task.file).newStream())(in =>
          copy(in, positions, targets)(in.seek))
      }
    }

    override def markedRows(name: String): Array[Long] =
      whileWanted(splits(name.toInt).deletedRows())
  }
}

private object IcebergSlot {
  def inputsOf(partition: Partition): Seq[InputPartition] =
    partition.asInstanceOf[DataSourceRDDPartition].inputPartitions

  def tasksOf(input: InputPartition): Seq[ScanTask] =
    call[ScanTaskGroup[ScanTask]](input, "taskGroup").tasks.asScala.toSeq

  /** Another range of a task's file. */
  private final class Stretch(
      whole: FileScanTask,
      override val start: Long,
      override val length: Long) extends FileScanTask {
    override def file: DataFile = whole.file
    override def deletes: java.util.List[DeleteFile] = whole.deletes
    override def schema: Schema = whole.schema
    override def spec: PartitionSpec = whole.spec
    override def residual: Residual = whole.residual
    override def split(size: Long): java.lang.Iterable[FileScanTask] =
      Collections.singletonList(this)
  }
}
