package org.apache.spark.sql.execution.python

import java.io.{DataOutputStream, OutputStream}
import java.nio.channels.Channels

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.arrow.vector.ipc.{ArrowStreamWriter, WriteChannel}
import org.apache.arrow.vector.ipc.message.{IpcOption, MessageSerializer}
import org.apache.spark.api.python.BasePythonRunner
import org.apache.spark.sql.catalyst.InternalRow

import io.ferro.batch.{ArrowBatches, PackedBatch}

/**
 * Makes one of Spark's runners send packed batches in place of its rows. A worker reads one Arrow
 * stream or, for groups, a 1 and a stream for each and then a 0.
 */
private trait ColumnInput extends BasicPythonArrowInput {
  self: BasePythonRunner[Iterator[InternalRow], _] =>

  private var batches: ArrowBatches = _
  private var isGrouped, isInStream = false

  def take(input: Iterator[PackedBatch], function: ArrowFunction): Unit = {
    isGrouped = function.isGrouped
    batches =
      new ArrowBatches(
        root,
        input,
        maxRecordsPerBatch,
        maxBytesPerBatch,
        function.isWrapped,
        isGrouped)
    // Without a writer, the runner would begin a stream of its own.
    writer = new ArrowStreamWriter(root, null, OutputStream.nullOutputStream)
  }

  /** Gives whether there is more. */
  override protected def writeNextBatchToArrowStream(
      root: VectorSchemaRoot,
      unusedWriter: ArrowStreamWriter,
      out: DataOutputStream,
      unusedRows: Iterator[Iterator[InternalRow]]): Boolean = {
    val (before, channel) = (out.size, new WriteChannel(Channels.newChannel(out)))
    if (!isInStream) {
      if (isGrouped) out.writeInt(1)
      MessageSerializer.serialize(channel, root.getSchema)
    }
    if (batches.hasNext) batches.write(out)
    isInStream = batches.groupGoesOn
    if (!isInStream) ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT)
    pythonMetrics("pythonDataSent") += (out.size - before).toLong
    if (!batches.hasNext) {
      if (isGrouped) out.writeInt(0)
      close()
    }
    batches.hasNext
  }
}
