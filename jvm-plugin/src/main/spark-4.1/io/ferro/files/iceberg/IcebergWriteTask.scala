package io.ferro.files.iceberg

import java.io.OutputStream

import scala.collection.mutable.ArrayBuffer
import scala.jdk.CollectionConverters._
import scala.util.Try

import org.apache.iceberg.{DataFile, DataFiles, FileFormat, PartitionData, Schema, Table}
import org.apache.iceberg.io.{OutputFile, OutputFileFactory}
import org.apache.iceberg.spark.SparkSchemaUtil
import org.apache.parquet.io.{
  DelegatingPositionOutputStream,
  PositionOutputStream,
  OutputFile => ParquetOutput
}
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.connector.write.DataWriterFactory

import io.ferro.files.Library.field
import io.ferro.files.parquet.ParquetFile
import io.ferro.runtime.{Feed, Slot}

/**
 * Puts the parts that native code sends in files, which Iceberg names and opens. Each task deserializes a copy of its
 * own.
 *
 * @param factory
 *   Iceberg's, for its settings
 */
private final class IcebergWriteTask(factory: DataWriterFactory, target: IcebergWriteTask.Target)
    extends Slot {

  @transient private var files: Files = _

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    override def receive(part: Array[Byte]): Unit = files.add(part)
  }

  /** A partition's parts arrive while the next key is awaited. */
  def run(keys: Iterator[InternalRow]): Iterator[DataFile] = {
    val own = new Files(TaskContext.get())
    files = own
    TaskContext.get().addTaskFailureListener((_, _) => own.delete())
    keys.foreach(own.begin)
    own.finish()
    own.done.iterator
  }

  private final class Files(context: TaskContext) {
    private val table = field[Broadcast[Table]](factory, "tableBroadcast").value
    private val spec = table.specs.get(target.specId)
    private val keyTypes = SparkSchemaUtil.convert(spec.partitionType.asSchema).map(_.dataType)
    private val layout = target.format()
    private val names = OutputFileFactory
      .builderFor(table, context.partitionId(), context.taskAttemptId())
      .format(FileFormat.PARQUET)
      .operationId(target.queryId + "-0")
      .build()

    val done: ArrayBuffer[DataFile] = ArrayBuffer.empty
    private val created = ArrayBuffer.empty[Output]
    private var partition: PartitionData = _
    private var current = Option.empty[ParquetFile]

    def begin(key: InternalRow): Unit = {
      finish()
      partition = new PartitionData(spec.partitionType)
      for ((of, at) <- keyTypes.zipWithIndex if !key.isNullAt(at))
        partition.set(at, IcebergLayout.toIceberg(key.get(at, of)))
    }

    def add(part: Array[Byte]): Unit = {
      val file = current.getOrElse(create())
      current = Some(file)
      file.add(part)
      if (file.settledBytes.exists(_ >= target.fileBytes)) finish()
    }

    private def create() = {
      val named =
        if (spec.isUnpartitioned) names.newOutputFile() else names.newOutputFile(spec, partition)
      created += new Output(named.encryptingOutputFile)
      new ParquetFile(created.last.getPath, created.last, layout)
    }

    def finish(): Unit = current.foreach { file =>
      current = None
      file.close()
      val output = created.last
      done += DataFiles
        .builder(spec)
        .withPath(file.path)
        .withFormat(FileFormat.PARQUET)
        .withPartition(partition)
        .withFileSizeInBytes(output.size)
        .withMetrics(Footers.metrics(file.footer, table, target.schema, output.file.toInputFile))
        .withSplitOffsets(file.footer.getBlocks.asScala.map(it =>
          Long.box(it.getStartingPos)).asJava)
        .withSortOrder(table.sortOrders.get(field[Integer](factory, "sortOrderId")))
        .build()
    }

    /** As in Iceberg, a file that cannot be deleted is left for the table's maintenance. */
    def delete(): Unit = created.foreach { output =>
      Try(output.abandon())
      Try(table.io.deleteFile(output.getPath))
    }
  }
}

private object IcebergWriteTask {
  final case class Target(
      schema: Schema,
      specId: Int,
      fileBytes: Long,
      queryId: String,
      format: () => ParquetFile.Format)
}

/** One of Iceberg's files, for parquet-java. */
private final class Output(val file: OutputFile) extends ParquetOutput {
  private var stream: OutputStream = OutputStream.nullOutputStream

  /** Once it is closed. */
  var size = 0L

  override def create(blockBytes: Long): PositionOutputStream = {
    val own = file.create()
    stream = own
    new DelegatingPositionOutputStream(own) {
      override def getPos: Long = own.getPos

      override def close(): Unit = {
        size = own.getPos
        abandon()
      }
    }
  }

  override def createOrOverwrite(blockBytes: Long): PositionOutputStream = create(blockBytes)
  override def supportsBlockSize: Boolean = false
  override def defaultBlockSize: Long = 0
  override def getPath: String = file.location

  def abandon(): Unit = stream.close()
}
