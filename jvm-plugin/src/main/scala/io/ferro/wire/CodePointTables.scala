package io.ferro.wire

import java.nio.{ByteBuffer, ByteOrder}

import scala.collection.mutable.ArrayBuilder

/**
 * Facts about Unicode for `kernels/parse/code_point_table.cuh`. They are asked of the libraries
 * that Spark itself calls, so they follow its Unicode version. Each is built on first use.
 */
object CodePointTables {

  /** The zero of each script whose digits `BigDecimal` reads. It reads UTF-16 units. */
  lazy val zeros: Array[Byte] =
    pack((0 to Char.MaxValue.toInt).filter(Character.digit(_, 10) == 0).toArray)

  /** The capitals, small letters and digits among UTF-16 units, which `mask` tells apart. */
  lazy val maskedKinds: Array[Byte] = {
    import Character.{DECIMAL_DIGIT_NUMBER, LOWERCASE_LETTER, UPPERCASE_LETTER}
    val kinds = Seq(UPPERCASE_LETTER, LOWERCASE_LETTER, DECIMAL_DIGIT_NUMBER)
    pack(kinds.map(kind => changes(Units)(Character.getType(_) == kind)): _*)
  }

  /** The units that a Java name can hold. */
  lazy val nameParts: Array[Byte] = pack(changes(Units)(Character.isJavaIdentifierPart(_)))

  /** The code points before `end` at which the answer changes, from false at first. */
  def changes(end: Int)(test: Int => Boolean): Array[Int] = {
    val points = new ArrayBuilder.ofInt
    var inside = false
    (0 until end).foreach { point =>
      if (test(point) != inside) {
        inside = !inside
        points += point
      }
    }
    points.result()
  }

  private val Units = 1 << Character.SIZE

  /** A row is a code point and the three, at most, that it becomes. */
  private val CaseMapWidth = 4

  /** `letters` ascend. The loop is plain because this runs once, in a cold JVM, while a query waits. */
  def caseMap(letters: Iterator[Int])(convert: String => String): Array[Int] = {
    val words = new ArrayBuilder.ofInt
    letters.foreach { point =>
      val letter = Character.toString(point)
      val converted = convert(letter)
      if (converted != letter) {
        val row = new Array[Int](CaseMapWidth)
        row(0) = point
        var at = 0
        var column = 1
        while (at < converted.length) {
          row(column) = converted.codePointAt(at)
          at += Character.charCount(row(column))
          column += 1
        }
        words ++= row
      }
    }
    words.result()
  }

  def pack(tables: Array[Int]*): Array[Byte] = {
    val bytes = ByteBuffer.allocate(tables.map(1 + _.length).sum * Integer.BYTES)
    val words = bytes.order(ByteOrder.LITTLE_ENDIAN).asIntBuffer
    tables.foreach(table => words.put(table.length).put(table))
    bytes.array
  }
}
