package io.ferro.files.iceberg

import org.apache.iceberg.DeleteFile
import org.apache.iceberg.io.WriteResult
import org.apache.spark.TaskContext
import org.apache.spark.sql.catalyst.{InternalRow, ProjectingInternalRow}
import org.apache.spark.sql.catalyst.util.WriteDeltaProjections
import org.apache.spark.sql.connector.write.{DeltaWriter, DeltaWriterFactory}

import io.ferro.batch.RowReader
import io.ferro.files.Library.field

/**
 * Hands Iceberg's own writer the rows that merge-on-read deletes: their metadata, then their ids. Each task
 * deserializes a copy of its own.
 */
private final class PositionDeletes(factory: DeltaWriterFactory, projections: WriteDeltaProjections)
    extends Listener {
  private val (ofMetadata, ofId) = (projections.metadataProjection.get, projections.rowIdProjection)
  private val width = ofMetadata.numFields

  @transient private lazy val writer: DeltaWriter[InternalRow] = {
    val task = TaskContext.get()
    val own = factory.createWriter(task.partitionId(), task.taskAttemptId())
    task.addTaskFailureListener((_, _) => own.abort())
    own
  }

  override protected def listen(): Array[Byte] => Unit = {
    val types = (ofMetadata.schema ++ ofId.schema).map(_.dataType).toArray
    val metadata = ProjectingInternalRow(ofMetadata.schema, 0 until width)
    val id = ProjectingInternalRow(ofId.schema, width until types.length)
    packed =>
      for (row <- RowReader.rows(types, packed)) {
        metadata.project(row)
        id.project(row)
        writer.delete(metadata, id)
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
