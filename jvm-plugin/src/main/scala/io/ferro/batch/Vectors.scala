package io.ferro.batch

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.{ByteBuffer, ByteOrder}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarMap}
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.wire.Types

/** A vector that holds nothing to free, and whose nested values are Catalyst's. */
private[batch] abstract class PlainVector(dataType: DataType, rows: Int)
    extends ColumnVector(dataType) {

  /** Null for null. */
  protected def value(row: Int): Any

  override def close(): Unit = ()
  override def hasNull: Boolean = numNulls > 0
  override def numNulls: Int = (0 until rows).count(isNullAt)

  override def getArray(row: Int): ColumnarArray = (value(row), `type`) match {
    case (array: ArrayData, ArrayType(element, _)) =>
      new ColumnarArray(elements(array, element), 0, array.numElements())
    case _ => null
  }

  override def getMap(row: Int): ColumnarMap = (value(row), `type`) match {
    case (map: MapData, MapType(key, item, _)) =>
      val (keys, values) = (elements(map.keyArray(), key), elements(map.valueArray(), item))
      new ColumnarMap(keys, values, 0, map.numElements())
    case _ => null
  }

  override def getChild(ordinal: Int): ColumnVector = `type` match {
    case struct: StructType =>
      val field = struct(ordinal).dataType
      child(field)(_.asInstanceOf[InternalRow].get(ordinal, field))
    // A variant has its value and its metadata.
    case variant =>
      child(BinaryType) { whole =>
        val bytes = Types.nestedBytes(whole, variant)
        val end = 4 + ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt
        if (ordinal == 0) bytes.slice(4, end) else bytes.drop(end)
      }
  }

  private def child(of: DataType)(take: Any => Any) =
    new PartVector(of, rows, row => Option(value(row)).map(take).orNull)

  private def elements(array: ArrayData, element: DataType) =
    new PartVector(element, array.numElements(), array.get(_, element))
}

/** The elements of an array, or a field of each struct. Ferro's own readers need none of these. */
private final class PartVector(dataType: DataType, rows: Int, read: Int => Any)
    extends PlainVector(dataType, rows) {
  private def as[T](row: Int) = read(row).asInstanceOf[T]

  override protected def value(row: Int): Any = read(row)
  override def isNullAt(row: Int): Boolean = read(row) == null
  override def getBoolean(row: Int): Boolean = as[Boolean](row)
  override def getByte(row: Int): Byte = as[Byte](row)
  override def getShort(row: Int): Short = as[Short](row)
  override def getInt(row: Int): Int = as[Int](row)
  override def getLong(row: Int): Long = as[Long](row)
  override def getFloat(row: Int): Float = as[Float](row)
  override def getDouble(row: Int): Double = as[Double](row)
  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = as[Decimal](row)
  override def getUTF8String(row: Int): UTF8String = as[UTF8String](row)
  override def getBinary(row: Int): Array[Byte] = as[Array[Byte]](row)
}

/** One column of a packed batch, read in place. */
private[batch] final class PackedVector(batch: PackedBatch, position: Int, dataType: DataType)
    extends PlainVector(dataType, batch.numRows) {

  private lazy val data = batch.buffer
  private lazy val valid = part(0)
  private lazy val values = part(1)
  private lazy val heap = part(2)

  private def part(word: Int) =
    data.getLong(8 * (Storage.WordsInHeader + Storage.WordsPerColumn * position + word)).toInt

  private def startOf(row: Int) = heap + getLong(row).toInt

  def bytes: Array[Byte] = data.array

  def mayHaveNull: Boolean = valid != 0

  /** Where a row's value, or its text, is in `bytes`. */
  def placeOf(row: Int): Int = if (heap != 0) startOf(row) else values + row * Storage.width(`type`)

  def bytesOf(first: Int, end: Int): Long = placeOf(end).toLong - placeOf(first)

  override protected def value(row: Int): Any =
    if (isNullAt(row)) null else Types.nestedValue(getBinary(row), `type`)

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
