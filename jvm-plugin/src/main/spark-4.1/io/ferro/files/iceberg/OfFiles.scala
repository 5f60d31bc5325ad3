package io.ferro.files.iceberg

import org.apache.iceberg.io.WriteResult
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.connector.metric.{CustomMetric, CustomTaskMetric}
import org.apache.spark.sql.connector.write._

import io.ferro.files.Library.{call, create}

/** Iceberg's write, but its tasks get a `WriteResult` in place of rows. It serves as either kind of write. */
private final class OfFiles(own: Write) extends DeltaWrite {
  override def description: String = own.description
  override def toString: String = own.toString
  override def supportedCustomMetrics: Array[CustomMetric] = own.supportedCustomMetrics
  override def reportDriverMetrics: Array[CustomTaskMetric] = own.reportDriverMetrics

  override def toBatch: DeltaBatchWrite = new DeltaBatchWrite {
    private val batch = own.toBatch

    override def createBatchWriterFactory(info: PhysicalWriteInfo): DeltaWriterFactory =
      new Collectors(hasDeletes = own.isInstanceOf[DeltaWrite])

    override def useCommitCoordinator: Boolean = batch.useCommitCoordinator
    override def abort(messages: Array[WriterCommitMessage]): Unit = batch.abort(messages)
    override def commit(messages: Array[WriterCommitMessage]): Unit = batch.commit(messages)

    override def commit(messages: Array[WriterCommitMessage], summary: WriteSummary): Unit =
      batch.commit(messages, summary)

    override def toString: String = batch.toString
  }
}

/** A task that fails has its files deleted by [[IcebergWriteTask]] and [[PositionDeletes]]. */
private final class Collectors(hasDeletes: Boolean) extends DeltaWriterFactory {
  private val Package = "org.apache.iceberg.spark.source"

  override def createWriter(partition: Int, task: Long): DeltaWriter[InternalRow] =
    new DeltaWriter[InternalRow] {
      private val result = WriteResult.builder

      override def insert(row: InternalRow): Unit =
        result.add(row.get(row.numFields - 1, null).asInstanceOf[WriteResult])

      override def commit(): WriterCommitMessage =
        if (hasDeletes) create(s"$Package.SparkPositionDeltaWrite$$DeltaTaskCommit", result.build())
        else {
          val message = create[WriterCommitMessage](
            s"$Package.SparkWrite$$TaskCommit",
            result.build().dataFiles)
          call[Unit](message, "reportOutputMetrics")
          message
        }

      override def abort(): Unit = ()
      override def close(): Unit = ()
      override def delete(metadata: InternalRow, id: InternalRow): Unit = onlyResults
      override def update(metadata: InternalRow, id: InternalRow, row: InternalRow): Unit =
        onlyResults

      private def onlyResults = throw new UnsupportedOperationException("only results are inserted")
    }
}
