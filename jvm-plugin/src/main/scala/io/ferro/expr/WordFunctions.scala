package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.ByteArray

import io.ferro.expr.Node._
import io.ferro.wire.CodePointTables

/** The rarer functions of strings. */
object WordFunctions extends TextFamily("More strings") {
  private val Utils = classOf[ExpressionImplUtils]

  rule[FindInSet]("find_in_set")(direct("find_in_set"))
  rule[SoundEx]("soundex")(direct("soundex"))

  rule[Levenshtein]("levenshtein") { e =>
    primitive("levenshtein", IntegerType)(children(e).padTo(3, int(Int.MaxValue)): _*)
  }

  rule[Overlay]("overlay") { e =>
    primitive("overlay", e.dataType)(children(e) :+ boolean(e.dataType != BinaryType): _*)
  }

  rule[Elt]("elt") { e =>
    unlessNull(e.children.head) { index =>
      val branches = e.children.zipWithIndex.tail.map { case (value, position) =>
        equal(index, int(position)) -> translated(value)
      }
      caseWhen(branches: _*)(if (e.failOnError) raise(e.dataType) else nullOf(e.dataType))
    }
  }

  rule[Mask]("mask") { e =>
    val masks = e.children.tail.map { mask =>
      Option(constant(mask, "a mask")).fold(-1)(_.toString.head.toInt)
    }
    val tables = Seq(CodePointTables.pack(masks.toArray), CodePointTables.maskedKinds)
    primitive("mask", e.dataType)(javaString(e.input) +: tables.map(bytes): _*)
  }

  replaced[SplitPart]("split_part")
  rule[StringSplitSQL]()(e => primitive("split_at", e.dataType)(e.str, javaString(e.delimiter)))

  replaced[Luhncheck]("luhn_check")
  method(Utils, "isLuhnNumber") { e =>
    primitive("luhn", BooleanType)(e.arguments.head, bytes(CodePointTables.zeros))
  }

  method(classOf[ByteArray], "lpad")(direct("pad_bytes_left"))
  method(classOf[ByteArray], "rpad")(direct("pad_bytes_right"))
}
