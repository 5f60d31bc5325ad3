package io.ferro.batch

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatch}

/** Turns batches into `UnsafeRow`s. It generates no code, which would cost more than most results. */
object RowReader {

  /** The iterator reuses one row. */
  def rows(batch: ColumnarBatch): Iterator[UnsafeRow] = rows(batch, 0 until batch.numRows)

  def rows(batch: ColumnarBatch, wanted: Range): Iterator[UnsafeRow] = {
    val writer = new UnsafeRowWriter(batch.numCols, 64)
    val fields = Array.tabulate(batch.numCols)(i => copier(batch.column(i), writer, i))
    wanted.iterator.map { row =>
      writer.reset()
      writer.zeroOutNullBytes()
      fields.foreach(_(row))
      writer.getRow
    }
  }

  def rows(types: Array[DataType], packed: Array[Byte]): Iterator[UnsafeRow] =
    rows(PackedBatch(types, packed))

  /** A function that writes one row of `column` to the field `at`. */
  private def copier(column: ColumnVector, out: UnsafeRowWriter, at: Int): Int => Unit = {
    def unlessNull(write: Int => Unit): Int => Unit =
      row => if (column.isNullAt(row)) out.setNullAt(at) else write(row)

    column.dataType match {
      case NullType => _ => out.setNullAt(at)
      case BooleanType => unlessNull(row => out.write(at, column.getBoolean(row)))
      case ByteType => unlessNull(row => out.write(at, column.getByte(row)))
      case ShortType => unlessNull(row => out.write(at, column.getShort(row)))
      case IntegerType | DateType | _: YearMonthIntervalType =>
        unlessNull(row => out.write(at, column.getInt(row)))
      case FloatType => unlessNull(row => out.write(at, column.getFloat(row)))
      case DoubleType => unlessNull(row => out.write(at, column.getDouble(row)))
      case _: StringType => unlessNull(row => out.write(at, column.getUTF8String(row)))
      case bytes if Storage.isBytes(bytes) =>
        unlessNull(row => out.write(at, column.getBinary(row)))
      case decimal: DecimalType =>
        val (precision, scale) = (decimal.precision, decimal.scale)
        val write: Int => Unit =
          row => out.write(at, column.getDecimal(row, precision, scale), precision, scale)
        // A wide decimal keeps its 16 bytes even when it is null.
        if (precision > Decimal.MAX_LONG_DIGITS) write else unlessNull(write)
      case _ => unlessNull(row => out.write(at, column.getLong(row)))
    }
  }
}
