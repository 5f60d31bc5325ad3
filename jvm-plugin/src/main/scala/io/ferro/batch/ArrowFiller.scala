package io.ferro.batch

import org.apache.arrow.vector._
import org.apache.spark.sql.execution.arrow.ArrowWriter
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/** Copies stretches of packed columns to one of Arrow's vectors. */
private sealed abstract class ArrowFiller(vector: FieldVector) {

  /** The vector has `filled` rows so far. */
  def append(from: PackedVector, rows: Range, filled: Int): Unit

  def finish(rows: Int): Unit = vector.setValueCount(rows)

  def reset(): Unit = vector.reset()

  protected final def markValid(from: PackedVector, rows: Range, filled: Int): Unit = {
    val bits = vector.getValidityBuffer
    def mark(places: Range): Unit = places.foreach { at =>
      if (!from.isNullAt(rows.start + at - filled)) BitVectorHelper.setBit(bits, at.toLong)
    }
    val (end, bytes) = (filled + rows.length, (filled + 7) / 8 until (filled + rows.length) / 8)
    if (from.mayHaveNull || bytes.isEmpty) mark(filled until end)
    else {
      bits.setOne(bytes.start.toLong, bytes.length.toLong)
      Seq(filled until 8 * bytes.start, 8 * bytes.end until end).foreach(mark)
    }
  }
}

private object ArrowFiller {

  def of(vector: FieldVector): ArrowFiller = vector match {
    case _: TinyIntVector | _: SmallIntVector | _: IntVector | _: BigIntVector | _: Float4Vector |
        _: Float8Vector | _: DateDayVector | _: TimeStampMicroVector | _: TimeStampMicroTZVector =>
      new Numbers(vector.asInstanceOf[BaseFixedWidthVector])
    case _: VarCharVector | _: VarBinaryVector =>
      new Text(vector.asInstanceOf[BaseVariableWidthVector])
    case _ => new ValueByValue(vector)
  }

  private final class Numbers(vector: BaseFixedWidthVector) extends ArrowFiller(vector) {
    private val width = vector.getTypeWidth.toLong

    override def append(from: PackedVector, rows: Range, filled: Int): Unit = {
      while (vector.getValueCapacity < filled + rows.length) vector.reAlloc()
      val values = vector.getDataBuffer
      values.setBytes(filled * width, from.bytes, from.placeOf(rows.start), rows.length * width)
      markValid(from, rows, filled)
      // A null's value is whatever the device's memory held.
      if (from.mayHaveNull) rows.foreach { row =>
        if (from.isNullAt(row)) values.setZero((filled + row - rows.start) * width, width)
      }
    }
  }

  private final class Text(vector: BaseVariableWidthVector) extends ArrowFiller(vector) {
    override def append(from: PackedVector, rows: Range, filled: Int): Unit = {
      while (vector.getValueCapacity < filled + rows.length)
        vector.reallocValidityAndOffsetBuffers()
      val (offsets, start) = (vector.getOffsetBuffer, from.placeOf(rows.start))
      val (used, size) = (offsets.getInt(4L * filled), from.placeOf(rows.end) - start)
      while (vector.getByteCapacity < used.toLong + size) vector.reallocDataBuffer()
      vector.getDataBuffer.setBytes(used.toLong, from.bytes, start, size.toLong)
      for (row <- 1 to rows.length)
        offsets.setInt(4L * (filled + row), used + from.placeOf(rows.start + row) - start)
      vector.setLastSet(filled + rows.length - 1)
      markValid(from, rows, filled)
    }
  }

  /** For the types that Arrow lays out otherwise. */
  private final class ValueByValue(vector: FieldVector) extends ArrowFiller(vector) {
    private val writer = ArrowWriter.create(VectorSchemaRoot.of(vector))

    override def append(from: PackedVector, rows: Range, filled: Int): Unit =
      RowReader.rows(new ColumnarBatch(Array[ColumnVector](from)), rows).foreach(writer.write)

    override def finish(rows: Int): Unit = writer.finish()
    override def reset(): Unit = writer.reset()
  }
}
