package io.ferro.batch

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types.{DataType, Decimal, StructType}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarMap}
import org.apache.spark.unsafe.types.UTF8String

/** A vector that holds nothing to free, and refuses every read that a subclass does not define. */
private[batch] abstract class PlainVector(dataType: DataType) extends ColumnVector(dataType) {
  private def refuse = throw new UnsupportedOperationException(s"not a read of ${`type`.sql}")

  override def close(): Unit = ()
  override def hasNull: Boolean = numNulls > 0
  override def getBoolean(row: Int): Boolean = refuse
  override def getByte(row: Int): Byte = refuse
  override def getShort(row: Int): Short = refuse
  override def getInt(row: Int): Int = refuse
  override def getLong(row: Int): Long = refuse
  override def getFloat(row: Int): Float = refuse
  override def getDouble(row: Int): Double = refuse
  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = refuse
  override def getUTF8String(row: Int): UTF8String = refuse
  override def getBinary(row: Int): Array[Byte] = refuse
  override def getArray(row: Int): ColumnarArray = refuse
  override def getMap(row: Int): ColumnarMap = refuse
  override def getChild(ordinal: Int): ColumnVector = refuse
}

private[batch] final class StructVector(struct: StructType, fields: Seq[ColumnVector])
    extends PlainVector(struct) {
  override def numNulls: Int = 0
  override def isNullAt(row: Int): Boolean = false
  override def getChild(ordinal: Int): ColumnVector = fields(ordinal)
}

/** One column of a packed batch, read in place. */
private[batch] final class PackedVector(batch: PackedBatch, position: Int, dataType: DataType)
    extends PlainVector(dataType) {

  private lazy val data = batch.buffer
  private lazy val valid = part(0)
  private lazy val values = part(1)
  private lazy val heap = part(2)

  private def part(word: Int) =
    data.getLong(8 * (Storage.WordsInHeader + Storage.WordsPerColumn * position + word)).toInt

  private def startOf(row: Int) = heap + getLong(row).toInt

  override def numNulls: Int = (0 until batch.numRows).count(isNullAt)
  override def isNullAt(row: Int): Boolean = valid != 0 && data.get(valid + row) == 0
  override def getBoolean(row: Int): Boolean = getByte(row) != 0
  override def getByte(row: Int): Byte = data.get(values + row)
  override def getShort(row: Int): Short = data.getShort(values + 2 * row)
  override def getInt(row: Int): Int = data.getInt(values + 4 * row)
  override def getLong(row: Int): Long = data.getLong(values + 8 * row)
  override def getFloat(row: Int): Float = data.getFloat(values + 4 * row)
  override def getDouble(row: Int): Double = data.getDouble(values + 8 * row)

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal =
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS)
      Decimal.createUnsafe(getLong(row), precision, scale)
    else {
      val bigEndian =
        ByteBuffer.allocate(16).putLong(getLong(2 * row + 1)).putLong(getLong(2 * row))
      Decimal(new JavaDecimal(new BigInteger(bigEndian.array), scale), precision, scale)
    }

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) null
    else UTF8String.fromBytes(data.array, startOf(row), startOf(row + 1) - startOf(row))

  override def getBinary(row: Int): Array[Byte] =
    if (isNullAt(row)) null
    else java.util.Arrays.copyOfRange(data.array, startOf(row), startOf(row + 1))
}
