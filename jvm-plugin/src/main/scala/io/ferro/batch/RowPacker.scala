package io.ferro.batch

import java.nio.{ByteBuffer, ByteOrder}

import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, UnsafeProjection, UnsafeRow}
import org.apache.spark.sql.types._

import io.ferro.wire.Types

/** Turns Spark's rows into packed batches. */
object RowPacker {

  /** A batch ends at whichever comes first. Native code joins small ones before it uploads them. */
  private val MaxRows = 32768
  private val MaxBytes = 16L << 20

  /**
   * If `rows` throws, the rows before that come first, since a limit may want no more. Batches double
   * from `firstRows`.
   */
  def batches(
      types: Array[DataType],
      rows: Iterator[InternalRow],
      firstRows: Int = MaxRows): Iterator[Array[Byte]] =
    new Iterator[Array[Byte]] {
      private val sound = new UntilFailure(rows)
      private val sizes = Iterator.iterate(firstRows)(size => MaxRows.min(2 * size))
      override def hasNext: Boolean = sound.hasNext || sound.failure.exists(throw _)
      override def next(): Array[Byte] = pack(types, sound, sizes.next(), MaxBytes)
    }

  private final class UntilFailure(rows: Iterator[InternalRow]) extends Iterator[InternalRow] {
    var failure: Option[Throwable] = None
    private var row: InternalRow = _

    override def hasNext: Boolean = {
      try if (row == null && failure.isEmpty && rows.hasNext) row = rows.next()
      catch { case NonFatal(error) => failure = Some(error) }
      row != null
    }

    override def next(): InternalRow = {
      val taken = row
      row = null
      taken
    }
  }

  /** All of `rows` in one batch, even if there are none. */
  def oneBatch(types: Array[DataType], rows: Seq[InternalRow]): Array[Byte] =
    pack(types, rows.iterator, Int.MaxValue, Long.MaxValue)

  private def pack(
      types: Array[DataType],
      rows: Iterator[InternalRow],
      maxRows: Int,
      maxBytes: Long): Array[Byte] = {
    val columns = Array.tabulate(types.length)(i => new Column(types(i), i))
    var count = 0
    var bytes = 0L
    while (count < maxRows && bytes < maxBytes && rows.hasNext) {
      val row = rows.next()
      var i = 0
      while (i < columns.length) {
        bytes += columns(i).append(row)
        i += 1
      }
      count += 1
    }

    val parts = columns.flatMap(_.parts)
    val header = aligned(8 * (Storage.WordsInHeader + parts.length))
    val starts = parts.scanLeft(header)((at, part) => at + aligned(part.fold(0)(_.size)))
    val out = ByteBuffer.allocate(starts.last).order(ByteOrder.LITTLE_ENDIAN)
    out.putLong(count.toLong).putLong(columns.length.toLong)
    parts.lazyZip(starts).foreach { (part, start) =>
      out.putLong(if (part.isDefined) start.toLong else 0L)
      part.foreach(_.copyTo(out.array, start))
    }
    out.array
  }

  private def aligned(size: Int) = (size + 15) & ~15

  /** Bytes that grow. */
  private final class Part {
    private var buffer = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN)

    def size: Int = buffer.position()

    def withRoom(bytes: Int): ByteBuffer = {
      if (buffer.remaining < bytes) {
        val capacity = Math.addExact(size, bytes).max(buffer.capacity * 2)
        buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(buffer.flip())
      }
      buffer
    }

    def copyTo(target: Array[Byte], at: Int): Unit =
      System.arraycopy(buffer.array, 0, target, at, size)
  }

  private final class Column(dataType: DataType, ordinal: Int) {
    private val (valid, values, heap) = (new Part, new Part, new Part)
    private val width = Storage.width(dataType)
    private val isBytes = Storage.isBytes(dataType)
    private var hasNull = false

    if (isBytes) values.withRoom(width).putLong(0L)

    def parts: Seq[Option[Part]] =
      Seq(Option.when(hasNull)(valid), Some(values), Option.when(isBytes)(heap))

    /** Gives the bytes that it added. */
    def append(row: InternalRow): Int = {
      val isNull = row.isNullAt(ordinal)
      val heapBefore = heap.size
      val out = values.withRoom(width)
      hasNull |= isNull
      valid.withRoom(1).put((if (isNull) 0 else 1).toByte)
      if (!isNull) write(row, out)
      if (isBytes) out.putLong(heap.size.toLong)
      else if (isNull) out.position(out.position() + width)
      width + heap.size - heapBefore
    }

    private val write: (InternalRow, ByteBuffer) => Unit = dataType match {
      case BooleanType => (row, out) => out.put((if (row.getBoolean(ordinal)) 1 else 0).toByte)
      case ByteType => (row, out) => out.put(row.getByte(ordinal))
      case ShortType => (row, out) => out.putShort(row.getShort(ordinal))
      case FloatType => (row, out) => out.putFloat(row.getFloat(ordinal))
      case DoubleType => (row, out) => out.putDouble(row.getDouble(ordinal))
      case _: StringType => (row, _) => keep(row.getUTF8String(ordinal).getBytes)
      case BinaryType => (row, _) => keep(row.getBinary(ordinal))
      case _ if Types.isNested(dataType) =>
        lazy val toUnsafe = UnsafeProjection.create(BoundReference(ordinal, dataType, false))
        (row, _) =>
          if (row.isInstanceOf[UnsafeRow]) keep(row.getBinary(ordinal))
          else keep(toUnsafe(row).getBinary(0))
      case decimal: DecimalType =>
        (row, out) => {
          val value = row.getDecimal(ordinal, decimal.precision, decimal.scale)
          if (width == 8 && value.scale == decimal.scale) out.putLong(value.toUnscaledLong)
          else {
            val unscaled = value.toJavaBigDecimal.setScale(decimal.scale).unscaledValue
            out.putLong(unscaled.longValue)
            if (width == 16) out.putLong(unscaled.shiftRight(64).longValue)
          }
        }
      case _ if width == 4 => (row, out) => out.putInt(row.getInt(ordinal))
      case _ => (row, out) => out.putLong(row.getLong(ordinal))
    }

    private def keep(bytes: Array[Byte]): Unit = heap.withRoom(bytes.length).put(bytes)
  }
}
