package io.ferro.expr

import java.nio.ByteBuffer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

object Bits extends Family("Bits and hashes") {
  rule[BitwiseAnd]("&")(direct("bit_and"))
  rule[BitwiseOr]("|")(direct("bit_or"))
  rule[BitwiseXor]("^")(direct("bit_xor"))
  rule[BitwiseNot]("~")(e => call("bit_xor", e.dataType)(e.child, int(-1)))
  rule[BitwiseCount]("bit_count")(direct("bit_count"))
  rule[ShiftLeft]("shiftleft, <<")(direct("shift_left"))
  rule[ShiftRight]("shiftright, >>")(direct("shift_right"))
  rule[ShiftRightUnsigned]("shiftrightunsigned, >>>")(direct("shift_right_unsigned"))

  rule[BitwiseGet]("bit_get, getbit") { e =>
    val position = let(e.right) { at =>
      val bits = int(8 * e.left.dataType.defaultSize)
      val isOutside = or(compare("less", at, int(0)), compare("greater_or_equal", at, bits))
      caseWhen(isOutside -> raise(IntegerType))(at)
    }
    val shifted = call("shift_right", LongType)(convert(e.left, LongType), position)
    call("bit_and", ByteType)(shifted, int(1))
  }

  rule[Murmur3Hash]("hash")(e => fold("murmur3", IntegerType, int(e.seed) +: children(e)))
  rule[XxHash64]("xxhash64")(e => fold("xx_hash64", LongType, long(e.seed) +: children(e)))

  rule[BloomFilterMightContain]() { e =>
    constant(e.bloomFilterExpression, "a bloom filter") match {
      case filter: Array[Byte] if isBloomFilter(filter) =>
        call("might_contain", BooleanType)(bytes(filter), e.valueExpression)
      case null => nullOf(BooleanType)
      case _ => throw Unsupported("only bloom filters of version 2 are supported")
    }
  }

  private def direct(function: String)(e: Expression): Node =
    call(function, e.dataType)(children(e): _*)

  /** The header is the version, the number of hashes, the seed and the number of 64-bit words. */
  private def isBloomFilter(filter: Array[Byte]): Boolean = filter.length > 16 && {
    val header = ByteBuffer.wrap(filter).asIntBuffer
    header.get(0) == 2 && filter.length == 16 + 8L * header.get(3)
  }
}
