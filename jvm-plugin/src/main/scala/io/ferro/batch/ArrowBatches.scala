package io.ferro.batch

import java.io.OutputStream
import java.nio.channels.Channels

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.arrow.vector._
import org.apache.arrow.vector.complex.StructVector
import org.apache.arrow.vector.ipc.WriteChannel
import org.apache.arrow.vector.ipc.message.MessageSerializer

/**
 * Writes packed batches as Arrow's, of the sizes that Spark would give those.
 *
 * @param isWrapped
 *   whether the columns are the fields of the one struct of `root`
 * @param isGrouped
 *   whether `input` has one more column, which is true where a group begins. A batch ends with its group.
 */
final class ArrowBatches(
    root: VectorSchemaRoot,
    input: Iterator[PackedBatch],
    mostRows: Int,
    mostBytes: Long,
    isWrapped: Boolean = false,
    isGrouped: Boolean = false) {

  private val wrapper = Option.when(isWrapped)(root.getVector(0).asInstanceOf[StructVector])
  private val fillers =
    wrapper.fold(root.getFieldVectors)(_.getChildrenFromFields).asScala.toSeq.map(ArrowFiller.of)
  private val rowLimit = if (mostRows > 0) mostRows else Int.MaxValue
  private var batch: PackedBatch = _
  private var next, end = 0

  def hasNext: Boolean = {
    while (next == end && input.hasNext) {
      batch = input.next()
      next = 0
      end = batch.numRows
    }
    next < end
  }

  def groupGoesOn: Boolean = hasNext && !startsGroup(next)

  /** Writes the message of the next batch. */
  def write(out: OutputStream): Unit = {
    var rows = 0
    var bytes = 0L
    while (rows == 0 || (rows < rowLimit && bytes < mostBytes && groupGoesOn)) {
      val taken = next until endOfStretch(rowLimit - rows, mostBytes - bytes)
      for (at <- fillers.indices) fillers(at).append(column(at), taken, rows)
      rows += taken.length
      bytes += bytesUntil(taken.end)
      next = taken.end
    }
    fillers.foreach(_.finish(rows))
    wrapper.foreach(struct => (0 until rows).foreach(struct.setIndexDefined))
    root.setRowCount(rows)
    Using.resource(new VectorUnloader(root).getRecordBatch) { arrow =>
      MessageSerializer.serialize(new WriteChannel(Channels.newChannel(out)), arrow)
    }
    fillers.foreach(_.reset())
  }

  /** It ends with its group, or with the row that reaches either limit. */
  private def endOfStretch(rows: Int, bytes: Long): Int = {
    val latest = next + rows.min(end - next)
    var last = if (isGrouped) next + 1 else latest
    while (last < latest && !startsGroup(last)) last += 1
    if (bytesUntil(last) <= bytes) last else (next + 1 to last).find(bytesUntil(_) >= bytes).get
  }

  private def bytesUntil(row: Int) = fillers.indices.map(column(_).bytesOf(next, row)).sum

  private def startsGroup(row: Int) = isGrouped && column(fillers.length).getBoolean(row)

  private def column(at: Int) = batch.column(at).asInstanceOf[PackedVector]
}
