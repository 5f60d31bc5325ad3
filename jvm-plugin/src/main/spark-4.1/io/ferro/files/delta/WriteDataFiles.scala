package io.ferro.files.delta

import org.apache.hadoop.mapreduce.{JobContext, TaskAttemptContext}
import org.apache.spark.internal.io.{FileCommitProtocol, FileNameSpec}
import org.apache.spark.internal.io.FileCommitProtocol.TaskCommitMessage
import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.catalog.BucketSpec
import org.apache.spark.sql.catalyst.catalog.CatalogTypes.TablePartitionSpec
import org.apache.spark.sql.catalyst.expressions.{Ascending, Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.delta.files.DeltaFileFormatWriter.PartitionedTaskAttemptContextImpl
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.ferro.files.OwnWriteCommand
import org.apache.spark.sql.types.DataType

/** Has Spark plan a `WriteFiles` over `query`, as for its own tables, and hands that to `write`. */
private final case class WriteDataFiles(
    query: LogicalPlan,
    fileFormat: FileFormat,
    partitionColumns: Seq[Attribute],
    options: Map[String, String],
    write: (SparkPlan, WriteDataFiles) => Unit)
    extends OwnWriteCommand {

  override def outputColumnNames: Seq[String] = query.output.map(_.name)
  override def staticPartitions: TablePartitionSpec = Map.empty
  override def bucketSpec: Option[BucketSpec] = None

  /** Within a partition, rows keep the query's order, which the optimizer would otherwise drop. */
  override def requiredOrdering: Seq[SortOrder] = {
    val within =
      query.outputOrdering.filterNot(key => partitionColumns.exists(key.child.semanticEquals))
    if (partitionColumns.isEmpty) Nil else partitionColumns.map(SortOrder(_, Ascending)) ++ within
  }

  override def run(session: SparkSession, files: SparkPlan): Seq[Row] = {
    write(files, this)
    Nil
  }

  override protected def stringArgs: Iterator[Any] = Iterator(partitionColumns)

  override protected def withNewChildInternal(newChild: LogicalPlan): LogicalPlan = copy(newChild)
}

/** Delta's committer wants the partitions' types in a task's context, which only Delta's own tasks put there. */
private final class WithPartitionTypes(own: FileCommitProtocol, types: Map[String, DataType])
    extends FileCommitProtocol
    with Serializable {

  override def newTaskTempFile(
      task: TaskAttemptContext,
      folder: Option[String],
      name: FileNameSpec): String = {
    val typed =
      if (types.isEmpty) task
      else
        new PartitionedTaskAttemptContextImpl(task.getConfiguration, task.getTaskAttemptID, types)
    own.newTaskTempFile(typed, folder, name)
  }

  override def setupJob(job: JobContext): Unit = own.setupJob(job)
  override def commitJob(job: JobContext, tasks: Seq[TaskCommitMessage]): Unit =
    own.commitJob(job, tasks)
  override def abortJob(job: JobContext): Unit = own.abortJob(job)
  override def setupTask(task: TaskAttemptContext): Unit = own.setupTask(task)
  override def commitTask(task: TaskAttemptContext): TaskCommitMessage = own.commitTask(task)
  override def abortTask(task: TaskAttemptContext): Unit = own.abortTask(task)
  override def onTaskCommit(task: TaskCommitMessage): Unit = own.onTaskCommit(task)
}
