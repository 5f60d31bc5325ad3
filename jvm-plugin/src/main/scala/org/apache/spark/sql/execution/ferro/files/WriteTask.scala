package org.apache.spark.sql.execution.ferro.files

import scala.util.control.NonFatal

import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.internal.io.FileCommitProtocol
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.AttributeReference
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types.{IntegerType, StructType}

import io.ferro.batch.RowReader
import io.ferro.runtime.{Feed, Slot}

/**
 * Has Spark's own write task name, open, close and commit the files that native code fills.
 *
 * To Spark, the task writes one row to each file, which has only the partition columns and the bucket. While Spark
 * waits for the next such row, the file's parts arrive through this slot. Each task deserializes a
 * copy of its own.
 */
private final class WriteTask(
    job: WriteJobDescription,
    committer: FileCommitProtocol,
    jobId: String,
    sink: FileSink,
    options: Map[String, String])
    extends Slot {

  @transient private var file: SinkFile = _
  @transient private var summarizing: Summarizing.Task = _

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    override def receive(part: Array[Byte]): Unit =
      try file.add(part)
      catch {
        case NonFatal(cause) => throw Shim.errorInWrite(file.path(), cause)
      }
  }

  /** The slot for the aggregates of the open file's rows. */
  def summaries(tracker: Summarizing): Slot = new Slot {
    private val types = tracker.aggregates.map(_.dataType).toArray

    override def rdd: Option[RDD[_]] = None

    override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
      override def receive(row: Array[Byte]): Unit =
        RowReader.rows(types, row).foreach(summarizing.add(file.path(), _))
    }
  }

  def run(keys: Iterator[InternalRow]): WriteTaskResult = {
    val bucket = AttributeReference("bucket", IntegerType, nullable = false)()
    val byFile = new WriteJobDescription(
      job.uuid,
      job.serializableHadoopConf,
      new Files,
      allColumns = job.partitionColumns ++ job.bucketSpec.map(_ => bucket),
      dataColumns = job.bucketSpec.map(_ => bucket).toSeq,
      partitionColumns = job.partitionColumns,
      bucketSpec = job.bucketSpec.map(_.copy(bucketIdExpression = bucket)),
      job.path,
      job.customPartitionLocations,
      maxRecordsPerFile = 1,
      job.timeZoneId,
      job.statsTrackers.map(new Counting(_))
    )
    val context = TaskContext.get()
    val attempt = context.taskAttemptId().toInt & Int.MaxValue
    val (stage, partition) = (context.stageId(), context.partitionId())
    FileFormatWriter.executeTask(byFile, jobId, stage, partition, attempt, committer, keys, None)
  }

  private final class Files extends OutputWriterFactory {
    private var opener = Option.empty[String => SinkFile]

    override def getFileExtension(context: TaskAttemptContext): String =
      job.outputWriterFactory.getFileExtension(context)

    override def newInstance(path: String, unused: StructType, context: TaskAttemptContext) = {
      opener = opener.orElse(Some(sink.files(job.dataColumns, options, context)))
      file = new WrittenBehind(opener.get(path))
      file
    }
  }

  /** Tells one of Spark's trackers, which count rows but never read them, how many a file has. */
  private final class Counting(tracker: WriteJobStatsTracker) extends WriteJobStatsTracker {
    override def processStats(stats: Seq[WriteTaskStats], commitTime: Long): Unit =
      tracker.processStats(stats, commitTime)

    override def newTaskInstance(): WriteTaskStatsTracker = new WriteTaskStatsTracker {
      private val counts = tracker.newTaskInstance()
      private var rows = 0L
      private val hearsEachRow = counts match {
        case task: Summarizing.Task =>
          summarizing = task
          false
        case other => other.getClass != classOf[BasicWriteTaskStatsTracker]
      }

      override def newPartition(values: InternalRow): Unit = counts.newPartition(values)
      override def newFile(path: String): Unit = counts.newFile(path)
      override def newRow(path: String, key: InternalRow): Unit = ()

      override def getFinalStats(commitTime: Long) = counts.getFinalStats(commitTime) match {
        case basic: BasicWriteTaskStats => basic.copy(numRows = rows)
        case other => other
      }

      override def closeFile(path: String): Unit = {
        rows += file.rows
        var left = if (hearsEachRow) file.rows else 0
        while (left > 0) {
          counts.newRow(path, null)
          left -= 1
        }
        counts.closeFile(path)
      }
    }
  }
}
