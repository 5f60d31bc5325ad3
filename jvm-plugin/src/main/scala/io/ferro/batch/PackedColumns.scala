package io.ferro.batch

import java.nio.{ByteBuffer, ByteOrder}

import io.ferro.batch.Storage.{WordsInHeader, WordsPerColumn}

/** Picks columns from a packed batch that native code wrote, and so has them one after another. */
object PackedColumns {

  def select(packed: Array[Byte], columns: Array[Int]): Array[Byte] = {
    val from = ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN)
    val width = from.getLong(8).toInt
    def parts(column: Int) = Array.tabulate(WordsPerColumn) { word =>
      from.getLong(8 * (WordsInHeader + WordsPerColumn * column + word)).toInt
    }
    def start(column: Int) = if (column == width) packed.length else parts(column).filter(_ > 0).min
    def size(column: Int) = start(column + 1) - start(column)

    if (columns.sameElements(0 until width)) packed
    else {
      val header = aligned(8 * (WordsInHeader + WordsPerColumn * columns.length))
      val places = columns.scanLeft(header)((at, column) => at + aligned(size(column)))
      val to = ByteBuffer.allocate(places.last).order(ByteOrder.LITTLE_ENDIAN)
      to.putLong(from.getLong(0)).putLong(columns.length.toLong)
      columns.lazyZip(places).foreach { (column, place) =>
        val shift = place.toLong - start(column)
        parts(column).foreach(part => to.putLong(if (part == 0) 0L else part + shift))
        System.arraycopy(packed, start(column), to.array, place, size(column))
      }
      to.array
    }
  }

  private def aligned(size: Int) = (size + 15) & ~15
}
