package io.ferro.batch

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch, ColumnarBatchRow}
import org.apache.spark.unsafe.Platform

/**
 * Turns the batches of any of Spark's sources into packed ones, a column at a time.
 *
 * It relies on no more of a vector than Spark's own code does: `isNullAt`, and the getters for the
 * rows that are not null.
 */
object ColumnPacker {

  /** A batch ends at these rows, or where a column's bytes pass this size. */
  private val MaxRows = 32768
  private val MaxBytes = 16 << 20

  /** `batch` must stay valid until the iterator has ended. */
  def batches(types: Array[DataType], batch: ColumnarBatch): Iterator[Array[Byte]] =
    Iterator.unfold(0) { first =>
      Option.when(first < batch.numRows) {
        var rows = MaxRows.min(batch.numRows - first)
        val columns = types.indices.map { i =>
          val column = pack(types(i), batch.column(i), first, rows)
          rows = column.rows
          column
        }
        (assemble(rows, columns), first + rows)
      }
    }

  /** The three parts of a packed column, each up to its position. */
  private final class Column(val rows: Int, val parts: Seq[Option[ByteBuffer]])

  private def pack(dataType: DataType, vector: ColumnVector, first: Int, rows: Int): Column = {
    val valid = validity(vector, first, rows)
    dataType match {
      case _: StringType => strings(vector, first, rows, valid)
      case _ if Storage.isBytes(dataType) || Storage.width(dataType) > 8 =>
        oneByOne(dataType, vector, first, rows)
      case _ =>
        val values = allocate(rows * Storage.width(dataType))
        // Other vectors may refuse to read a null, and one of only nulls may have no storage.
        val inBulk = valid.forall { flags =>
          vector.isInstanceOf[WritableColumnVector] && flags.array.contains(1.toByte)
        }
        val copy = copier(dataType, vector, values)
        if (inBulk) copy(first, rows)
        else
          eachRun(valid.get.array) { (start, count) =>
            values.position(start * Storage.width(dataType))
            copy(first + start, count)
          }
        new Column(rows, Seq(valid, Some(values.position(values.capacity)), None))
    }
  }

  /** Absent if no row is null. */
  private def validity(vector: ColumnVector, first: Int, rows: Int): Option[ByteBuffer] = {
    val valid = new Array[Byte](rows)
    var hasNull = false
    var row = 0
    while (row < rows) {
      if (vector.isNullAt(first + row)) hasNull = true else valid(row) = 1
      row += 1
    }
    Option.when(hasNull)(ByteBuffer.wrap(valid).position(rows))
  }

  /** Calls `use` with the start and the length of each run of rows that are not null. */
  private def eachRun(valid: Array[Byte])(use: (Int, Int) => Unit): Unit = {
    var start = 0
    while (start < valid.length) {
      var end = start
      while (end < valid.length && valid(end) != 0) end += 1
      if (end > start) use(start, end - start)
      start = end + 1
    }
  }

  /** A function that copies so many values, from such a row on, to the position of `out`. */
  private def copier(dataType: DataType, from: ColumnVector, out: ByteBuffer): (Int, Int) => Unit =
    dataType match {
      case NullType => (_, _) => ()
      case BooleanType =>
        (row, count) => from.getBooleans(row, count).foreach(b => out.put((if (b) 1 else 0).toByte))
      case ByteType => (row, count) => out.put(from.getBytes(row, count))
      case ShortType => (row, count) => out.asShortBuffer.put(from.getShorts(row, count))
      case FloatType => (row, count) => out.asFloatBuffer.put(from.getFloats(row, count))
      case DoubleType => (row, count) => out.asDoubleBuffer.put(from.getDoubles(row, count))
      case decimal: DecimalType =>
        (row, count) => for (at <- row until row + count) out.putLong(unscaled(from, at, decimal))
      case _ if Storage.width(dataType) == 4 =>
        (row, count) => out.asIntBuffer.put(from.getInts(row, count))
      case _ => (row, count) => out.asLongBuffer.put(from.getLongs(row, count))
    }

  /** Each kind of vector stores decimals in its own way. */
  private def unscaled(vector: ColumnVector, row: Int, decimal: DecimalType): Long =
    vector.getDecimal(row, decimal.precision, decimal.scale) match {
      case null => 0L
      case value if value.scale == decimal.scale => value.toUnscaledLong
      case value => value.toJavaBigDecimal.setScale(decimal.scale).unscaledValue.longValue
    }

  private def strings(vector: ColumnVector, first: Int, rows: Int, valid: Option[ByteBuffer]) = {
    val offsets = allocate(8 * (rows + 1)).putLong(0L)
    var text = new Array[Byte](16 * rows)
    var size = 0
    var row = 0
    while (row < rows && size < MaxBytes) {
      if (valid.isEmpty || valid.get.get(row) != 0) {
        val value = vector.getUTF8String(first + row)
        val end = Math.addExact(size, value.numBytes)
        if (end > text.length) text = java.util.Arrays.copyOf(text, end.max(2 * size))
        value.writeToMemory(text, Platform.BYTE_ARRAY_OFFSET.toLong + size)
        size = end
      }
      offsets.putLong(size.toLong)
      row += 1
    }
    new Column(row, Seq(valid, Some(offsets), Some(ByteBuffer.wrap(text).position(size))))
  }

  /** Wide decimals, binaries and nested values are each converted, as they are for rows. */
  private def oneByOne(dataType: DataType, vector: ColumnVector, first: Int, rows: Int): Column = {
    val cursor = new ColumnarBatchRow(Array(vector))
    val values = Iterator.range(first, first + rows).map { row => cursor.rowId = row; cursor }
    val packed = RowPacker.batches(Array(dataType), values).next()
    val header = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer
    val starts = Seq.tabulate(Storage.WordsPerColumn)(i => header.get(Storage.WordsInHeader + i))
    val parts = starts.map { start =>
      val end = starts.filter(_ > start).minOption.fold(packed.length)(_.toInt)
      val size = end - start.toInt
      Option.when(start > 0)(ByteBuffer.wrap(packed).slice(start.toInt, size).position(size))
    }
    new Column(PackedBatch.rowsIn(packed), parts)
  }

  /** A part may hold more than `rows`, if a later column has ended the batch. */
  private def assemble(rows: Int, columns: Seq[Column]): Array[Byte] = {
    def aligned(size: Int) = Math.addExact(size, 15) & ~15
    val parts = columns.flatMap(_.parts)
    val header = aligned(8 * (Storage.WordsInHeader + parts.length))
    val starts =
      parts.scanLeft(header)((at, part) => Math.addExact(at, aligned(part.fold(0)(_.position()))))
    val out = allocate(starts.last).putLong(rows.toLong).putLong(columns.length.toLong)
    parts.lazyZip(starts).foreach { (part, start) =>
      out.putLong(if (part.isDefined) start.toLong else 0L)
      part.foreach(bytes => out.put(start, bytes, 0, bytes.position()))
    }
    out.array
  }

  private def allocate(bytes: Int) = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN)
}
