package io.ferro.batch

import org.apache.spark.sql.types._

import io.ferro.wire.Types

/** How a packed batch stores a type. `native/column/src/packed.rs` describes the format. */
object Storage {
  val WordsInHeader = 2
  val WordsPerColumn = 3

  def isBytes(dataType: DataType): Boolean = dataType match {
    case _: StringType | BinaryType => true
    case _ => Types.isNested(dataType)
  }

  /** Bytes for each value or, for strings and binaries, for each offset. */
  def width(dataType: DataType): Int = dataType match {
    case decimal: DecimalType => if (decimal.precision <= Decimal.MAX_LONG_DIGITS) 8 else 16
    case _ if isBytes(dataType) => 8
    case _ => dataType.defaultSize
  }
}
