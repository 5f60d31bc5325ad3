package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.catalyst.expressions.url.ParseUrlEvaluator
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.ByteArray

import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** The rarer functions of strings. */
object WordFunctions extends TextFamily("More strings") {
  private val Utils = classOf[ExpressionImplUtils]

  rule[FindInSet]("find_in_set")(direct("find_in_set"))
  rule[SoundEx]("soundex")(direct("soundex"))

  rule[Levenshtein]("levenshtein") { e =>
    text("levenshtein", IntegerType)(children(e).padTo(3, int(Int.MaxValue)): _*)
  }

  rule[Overlay]("overlay") { e =>
    text("overlay", e.dataType)(children(e) :+ boolean(e.dataType != BinaryType): _*)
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
    text("mask", e.dataType)(javaString(e.input) +: tables.map(bytes): _*)
  }

  replaced[SplitPart]("split_part")
  rule[StringSplitSQL]()(e => text("split_at", e.dataType)(e.str, javaString(e.delimiter)))

  replaced[Luhncheck]("luhn_check")
  method(Utils, "isLuhnNumber") { e =>
    text("luhn", BooleanType)(e.arguments.head, bytes(CodePointTables.zeros))
  }

  replaced[Quote]("quote")
  method(Utils, "quote") { e =>
    val (mark, escaped) = (string("'"), string("\\'"))
    val inside = text("replace", e.dataType)(javaString(e.arguments.head), mark, escaped)
    text("concat", e.dataType)(mark, inside, mark)
  }

  method(classOf[ByteArray], "lpad")(direct("pad_bytes_left"))
  method(classOf[ByteArray], "rpad")(direct("pad_bytes_right"))

  replaced[IsValidUTF8]("is_valid_utf8")
  replaced[MakeValidUTF8]("make_valid_utf8")
  rule[Invoke]() { e =>
    val isText = e.targetObject.dataType.isInstanceOf[StringType]
    (e.targetObject, e.functionName) match {
      case (_, "isValid") if isText => direct("is_valid_utf8")(e)
      case (_, "makeValid") if isText => direct("make_valid_utf8")(e)
      case (Literal(parser: ParseUrlEvaluator, _), "evaluate") =>
        Urls.parse(e.arguments, parser.failOnError)
      case _ => throw Unsupported(s"expression ${Translator.nameOf(e)} is not supported")
    }
  }

  replaced[ValidateUTF8]("validate_utf8")
  replaced[TryValidateUTF8]("try_validate_utf8")
  method(Utils, "validateUTF8String")(validate(raise))
  method(Utils, "tryValidateUTF8String")(validate(nullOf))

  private def validate(otherwise: DataType => Node)(e: StaticInvoke): Node =
    let(e.arguments.head) { value =>
      caseWhen(not(text("is_valid_utf8", BooleanType)(value)) -> otherwise(e.dataType))(value)
    }
}
