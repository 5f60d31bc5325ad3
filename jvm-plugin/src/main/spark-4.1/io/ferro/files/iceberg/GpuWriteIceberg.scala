package io.ferro.files.iceberg

import scala.collection.mutable.ArrayBuffer

import org.apache.iceberg.DataFile
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.connector.metric.{CustomMetric, CustomTaskMetric}
import org.apache.spark.sql.connector.write._
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.ObjectType

import io.ferro.files.Library.{call, create}
import io.ferro.lower.{Fusion, GpuExec, SparkCalls, Table}
import io.ferro.runtime.{BatchesToRowsRDD, NativeMetrics, RowsToBatchesRDD}
import io.ferro.wire.Unsupported

/**
 * Writes data files, and gives a row with the `DataFile` of each to Spark's node above, which has Iceberg
 * commit them.
 *
 * @param columns
 *   the positions of those to store
 */
private final case class GpuWriteIceberg(
    child: SparkPlan,
    columns: Seq[Int],
    @transient write: Write)
    extends UnaryExecNode
    with GpuExec {

  override lazy val output: Seq[Attribute] =
    Seq(AttributeReference("file", ObjectType(classOf[DataFile]), nullable = false)())

  override def producedAttributes: AttributeSet = outputSet

  @transient private lazy val nativeMetrics = new NativeMetrics(sparkContext)

  @transient override lazy val metrics: Map[String, SQLMetric] =
    nativeMetrics.byName - "numOutputRows" ++ sparkCallMetrics.toSeq.flatMap(_.byName)

  override protected def doExecute(): RDD[InternalRow] = {
    val batches = RowsToBatchesRDD.unlessFromBatches(child.execute(), Table.types(child.output))
    val layout = new IcebergLayout(write)
    val task = new IcebergWriteTask(write.toBatch.createBatchWriterFactory(() => 0), layout.format)
    val keys = Fusion.run(sparkContext, largeTasks = false) { fusion =>
      fusion.onBehalfOf(this)(layout.lower(
        fusion.batches(child.output)(batches),
        columns,
        fusion.slot(task)))
        .followedBy("measured", "id" -> fusion.measure(nativeMetrics), "name" -> nodeName)
    }
    new BatchesToRowsRDD(keys).mapPartitions(task.run)
  }

  override protected def stringArgs: Iterator[Any] = Iterator(write)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

private object GpuWriteIceberg {

  /** The same write, with this node below it. */
  def below(node: V2ExistingTableWriteExec, trial: Fusion): SparkPlan = {
    val columns = node match {
      case replace: ReplaceDataExec if replace.projections.metadataProjection.isDefined =>
        replace.projections.rowProjection.colOrdinals
      case _ => node.query.output.indices
    }
    new IcebergLayout(node.write).lower(trial.input(node.query), columns, slot = 0)
    val (files, write) = (GpuWriteIceberg(node.query, columns, node.write), new OfFiles(node.write))
    SparkCalls.mark(files, trial.sparkParts, trial.leavesRows)
    val above = node match {
      case it: AppendDataExec => it.copy(files, write = write)
      case it: OverwriteByExpressionExec => it.copy(files, write = write)
      case it: OverwritePartitionsDynamicExec => it.copy(files, write = write)
      case it: ReplaceDataExec =>
        it.copy(files, projections = it.projections.copy(metadataProjection = None), write = write)
      case _ => throw Unsupported("Ferro has no such operator")
    }
    above.copyTagsFrom(node)
    above
  }

  /** Iceberg's write, but its tasks get finished files in place of rows. */
  private final class OfFiles(own: Write) extends Write {
    override def description: String = own.description
    override def toString: String = own.toString
    override def supportedCustomMetrics: Array[CustomMetric] = own.supportedCustomMetrics
    override def reportDriverMetrics: Array[CustomTaskMetric] = own.reportDriverMetrics

    override def toBatch: BatchWrite = new BatchWrite {
      private val batch = own.toBatch

      override def createBatchWriterFactory(info: PhysicalWriteInfo): DataWriterFactory =
        Collectors

      override def useCommitCoordinator: Boolean = batch.useCommitCoordinator
      override def abort(messages: Array[WriterCommitMessage]): Unit = batch.abort(messages)
      override def commit(messages: Array[WriterCommitMessage]): Unit = batch.commit(messages)

      override def commit(messages: Array[WriterCommitMessage], summary: WriteSummary): Unit =
        batch.commit(messages, summary)

      override def toString: String = batch.toString
    }
  }

  /** A task that fails has its files deleted by [[IcebergWriteTask]]. */
  private object Collectors extends DataWriterFactory {
    override def createWriter(partition: Int, task: Long): DataWriter[InternalRow] =
      new DataWriter[InternalRow] {
        private val files = ArrayBuffer.empty[DataFile]

        override def write(row: InternalRow): Unit =
          files += row.get(0, null).asInstanceOf[DataFile]
        override def abort(): Unit = ()
        override def close(): Unit = ()

        override def commit(): WriterCommitMessage = {
          val message =
            create[WriterCommitMessage](
              "org.apache.iceberg.spark.source.SparkWrite$TaskCommit",
              files.toArray)
          call[Unit](message, "reportOutputMetrics")
          message
        }
      }
  }
}
