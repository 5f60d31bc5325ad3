package io.ferro.expr

import org.apache.spark.sql.AnalysisException
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.sql.catalyst.util.{CharVarcharCodegenUtils, StringUtils}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.array.ByteArrayMethods
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

/** Functions of strings. A string of any collation but the default has no Ferro type at all. */
object TextFunctions extends TextFamily("Strings") {
  rule[Substring]("substring, substr, left, right") { e =>
    call("substring", e.dataType)(children(e): _*)
  }
  rule[SubstringIndex]("substring_index")(direct("substring_index"))
  rule[StringTrim]("trim, btrim")(trim("trim"))
  rule[StringTrimLeft]("ltrim")(trim("trim_left"))
  rule[StringTrimRight]("rtrim")(trim("trim_right"))
  rule[StringLPad]("lpad")(direct("pad_left"))
  rule[StringRPad]("rpad")(direct("pad_right"))
  rule[StringRepeat]("repeat")(direct("repeat"))
  rule[StringSpace]("space")(e => primitive("repeat", e.dataType)(string(" "), e.child))
  rule[StringReplace]("replace")(direct("replace"))
  rule[StringTranslate]("translate")(direct("translate"))
  rule[Reverse]("reverse") { e =>
    if (e.dataType.isInstanceOf[StringType]) direct("reverse")(e) else Arrays.reversed(e.child)
  }
  rule[ConcatWs]("concat_ws") { e =>
    val parts = e.children.tail.flatMap {
      case Literal(null, _) => Nil // Spark reads a bare NULL as an array.
      case CreateArray(items, _) => items
      case part => Seq(part)
    }
    if (parts.exists(_.dataType.isInstanceOf[ArrayType])) Arrays.joined(e.children.head, parts)
    else primitive("concat_ws", e.dataType)((e.children.head +: parts).map(translated): _*)
  }
  rule[Concat]("concat, ||") { e =>
    if (e.dataType.isInstanceOf[ArrayType]) Arrays.concatenated(e)
    else if (e.children.isEmpty) string("")
    else direct("concat")(e)
  }

  rule[Ascii]("ascii")(direct("ascii"))
  rule[Chr]("chr, char")(direct("chr"))
  rule[Hex]("hex") { e =>
    direct(if (e.child.dataType == LongType) "hex_of_integer" else "hex_of_bytes")(e)
  }

  rule[OctetLength]("octet_length")(direct("octet_length"))
  rule[Length]("length, len, char_length, character_length") { e =>
    direct(if (e.child.dataType == BinaryType) "octet_length" else "length")(e)
  }
  rule[BitLength]("bit_length") { e =>
    call("multiply", IntegerType, OnError.Wrap)(direct("octet_length")(e), int(8))
  }

  rule[StartsWith]("startswith")(direct("starts_with"))
  rule[EndsWith]("endswith")(direct("ends_with"))
  rule[Contains]("contains")(direct("contains"))

  rule[StringInstr]("instr") { e =>
    unlessNull(e.str)(primitive("locate", IntegerType)(int(1), e.substr, _))
  }

  rule[StringLocate]("locate, position") { e =>
    let(e.start) { start =>
      caseWhen(isNull(start) -> int(0))(primitive("locate", IntegerType)(start, e.substr, e.str))
    }
  }

  rule[Like]("LIKE") { e =>
    e.right match {
      case Literal(pattern: UTF8String, _) => like(e.left, pattern, e.escapeChar)
      case pattern =>
        primitive("checked_like", BooleanType)(e.left, pattern, int(e.escapeChar.toInt))
    }
  }

  rule[LikeAll]("LIKE ALL")(e => likeEach(e.child, e.patterns)(and(_: _*)))
  rule[LikeAny]("LIKE ANY")(e => likeEach(e.child, e.patterns)(or(_: _*)))
  rule[NotLikeAll]()(e => not(likeEach(e.child, e.patterns)(or(_: _*))))
  rule[NotLikeAny]()(e => not(likeEach(e.child, e.patterns)(and(_: _*))))

  // What `Dataset.show` prints.
  rule[ToPrettyString]() { e =>
    if (e.child.dataType == BinaryType) unsupportedTypes(e)
    coalesce(TextCasts.format(e.child, e, plainDecimals = true), string("NULL"))
  }

  // Writers give an empty partition value the folder of null.
  rule[Empty2Null]() { e =>
    let(e.child)(value => caseWhen(equal(value, string("")) -> nullOf(e.dataType))(value))
  }

  // CHAR and VARCHAR columns, searches in binary values, and the methods of the other families.
  rule[StaticInvoke]() { e =>
    val ofChars = e.staticObject == classOf[CharVarcharCodegenUtils]
    val ofBytes = e.staticObject == classOf[ByteArrayMethods]
    e.functionName match {
      case "readSidePadding" if ofChars => direct("pad_char")(e)
      case "varcharTypeWriteSideCheck" if ofChars => direct("fit_varchar")(e)
      case "charTypeWriteSideCheck" if ofChars =>
        val length = constant(e.arguments(1), "the length of a CHAR").asInstanceOf[Int]
        TextCasts.fit(e.arguments.head, length, pads = true, OnError.Raise)
      case "startsWith" if ofBytes => direct("starts_with")(e)
      case "endsWith" if ofBytes => direct("ends_with")(e)
      case "contains" if ofBytes => direct("contains")(e)
      case name =>
        Translator.invoked(e).getOrElse {
          throw Unsupported(s"${e.staticObject.getSimpleName}.$name is not supported")
        }
    }
  }

  private[expr] def string(value: String): Node = literal(UTF8String.fromString(value), StringType)

  /** Spark rejects a malformed constant pattern even if no row meets it. */
  private def like(subject: Node, pattern: UTF8String, escape: Char): Node = {
    try StringUtils.escapeLikeRegex(pattern.toString, escape)
    catch { case _: AnalysisException => throw Unsupported("a LIKE pattern is malformed") }
    primitive("like", BooleanType)(subject, literal(pattern, StringType), int(escape.toInt))
  }

  private def likeEach(subject: Node, patterns: Seq[UTF8String])(join: Seq[Node] => Node): Node =
    let(subject) { value =>
      join(patterns.map(Option(_).fold(nullOf(BooleanType))(like(value, _, '\\'))))
    }

  private def trim(function: String)(e: String2TrimExpression): Node =
    direct(if (e.children.length == 1) s"${function}_spaces" else function)(e)
}
