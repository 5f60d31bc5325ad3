package io.ferro.files.iceberg

import org.apache.iceberg.DeleteFile
import org.apache.iceberg.io.WriteResult
import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{InternalRow, ProjectingInternalRow}
import org.apache.spark.sql.catalyst.util.WriteDeltaProjections
import org.apache.spark.sql.connector.write.{DeltaWriter, DeltaWriterFactory}

import io.ferro.batch.{PackedBatch, RowReader}
import io.ferro.files.Library.field
import io.ferro.runtime.{Feed, Slot}

/**
 * Hands Iceberg's own writer the rows that merge-on-read deletes: their metadata, then their ids. Each task
 * deserializes a copy of its own.
 */
private final class PositionDeletes(factory: DeltaWriterFactory, projections: WriteDeltaProjections)
    extends Slot {
  private val (ofMetadata, ofId) = (projections.metadataProjection.get, projections.rowIdProjection)
  private val width = ofMetadata.numFields

  @transient private lazy val writer: DeltaWriter[InternalRow] = {
    val task = TaskContext.get()
    val own = factory.createWriter(task.partitionId(), task.taskAttemptId())
    task.addTaskFailureListener((_, _) => own.abort())
    own
  }

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    private val types = (ofMetadata.schema ++ ofId.schema).map(_.dataType).toArray
    private val metadata = ProjectingInternalRow(ofMetadata.schema, 0 until width)
    private val id = ProjectingInternalRow(ofId.schema, width until types.length)

    override def evaluate(packed: Array[Byte]): Unit = {
      for (row <- RowReader.rows(types, packed)) {
        metadata.project(row)
        id.project(row)
        writer.delete(metadata, id)
      }
      pieces = Iterator.single(PackedBatch.withoutColumns(PackedBatch.rowsIn(packed)))
    }
  }

  /** Closes the delete files. */
  def finish(): WriteResult = {
    val commit = writer.commit()
    WriteResult.builder
      .addDeleteFiles(field[Array[DeleteFile]](commit, "deleteFiles"): _*)
      .addRewrittenDeleteFiles(field[Array[DeleteFile]](commit, "rewrittenDeleteFiles"): _*)
      .addReferencedDataFiles(field[Array[CharSequence]](commit, "referencedDataFiles"): _*)
      .build()
  }
}
