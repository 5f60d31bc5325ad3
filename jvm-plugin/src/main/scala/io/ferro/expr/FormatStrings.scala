package io.ferro.expr

import scala.util.matching.Regex

import org.apache.spark.sql.catalyst.expressions.FormatString
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Nested.less
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** The common part of Java's `Formatter`. */
object FormatStrings extends TextFamily("More strings") {
  private val Limits =
    "The format is a constant with `%s`, `%d`, `%f` and `%%`, a place such as `2$`, a width below 1,000 after " +
      "`-` or `0`, and up to 20 places for `%f`. The values are strings, booleans, integers or floats."

  private val Piece =
    raw"(?s)[^%]+|%%|%(?:([1-9]\d?)[$$])?(?:([-0]?)([1-9]\d{0,2}))?(?:\.(1?\d|20))?([sdf])|%".r
  private val Place = 1
  private val Flag = 2
  private val Width = 3
  private val Digits = 4
  private val Kind = 5
  private val DefaultPlaces = 6
  private val LargestPlain = 1e15

  rule[FormatString]("format_string, printf", Limits) { e =>
    val format = known[UTF8String](e.children.head, "the format of format_string").toString
    val (pieces, values) = (Piece.findAllMatchIn(format).toVector, e.children.tail.map(translated))
    // A piece that names its value leaves the turn of the others as it is.
    val turns = Iterator.from(0)
    val used = pieces.filter(_.group(Kind) != null)
      .map(piece => number(piece, Place).fold(turns.next())(_ - 1))
    if (pieces.exists(_.matched == "%") || used.exists(_ >= values.length)) throw refusal
    if (used == values.indices) filled(pieces, values.iterator)
    else letAll(values)(variables => filled(pieces, used.iterator.map(variables)))
  }

  private def filled(pieces: Seq[Regex.Match], values: Iterator[Node]) = concat(pieces.map {
    piece =>
      val (kind, flag) = (piece.group(Kind), Option(piece.group(Flag)).getOrElse(""))
      if (kind == null) string(if (piece.matched == "%%") "%" else piece.matched)
      else if (flag == "0" && kind == "s") throw refusal
      else {
        val text = converted(values.next(), kind, number(piece, Digits))
        number(piece, Width).fold(orNull(text))(justified(text, flag, _))
      }
  }: _*)

  private def number(piece: Regex.Match, group: Int) = Option(piece.group(group)).map(_.toInt)

  private def refusal =
    Unsupported("format_string is not supported for this format and these values")

  private def converted(value: Node, conversion: String, places: Option[Int]): Node =
    (conversion, value.dataType, places) match {
      case ("s", StringType, None) => javaString(value)
      case ("s", BooleanType | FloatType | DoubleType, None) | (
            "s" | "d",
            ByteType | ShortType | IntegerType | LongType,
            None) =>
        plain(value)
      case ("f", FloatType | DoubleType, _) =>
        fixed(convert(value, DoubleType), places.getOrElse(DefaultPlaces))
      case _ => throw refusal
    }

  /** Java rounds the digits that it would print, and keeps the sign of what becomes zero. */
  private def fixed(value: Node, places: Int) = let(value) { x =>
    val size = call("abs", DoubleType)(x)
    val sign = caseWhen(isNegative(plain(x)) -> string("-"))(string(""))
    val text = concat(sign, plain(convert(size, DecimalType(DecimalType.MAX_PRECISION, places))))
    caseWhen(compare("less", size, double(LargestPlain)) -> text)(leaveToSpark(StringType))
  }

  private def justified(text: Node, flag: String, width: Int) = let(text) { t =>
    val spaced = let(orNull(t)) { whole =>
      // Java counts some other characters twice.
      val isAscii = equal(length(whole), primitive("octet_length", IntegerType)(whole))
      caseWhen(isAscii -> padded(if (flag == "-") "right" else "left", whole, width, " "))(
        leaveToSpark(StringType))
    }
    if (flag != "0") spaced
    else {
      val digits = call("substring", StringType)(t, int(2), int(Int.MaxValue))
      caseWhen(
        isNull(t) -> spaced,
        isNegative(t) -> concat(string("-"), let(digits)(padded("left", _, width - 1, "0"))))(
        padded("left", t, width, "0"))
    }
  }

  private def padded(side: String, text: Node, width: Int, filler: String) =
    caseWhen(less(length(text), int(width)) -> primitive(s"pad_$side", StringType)(
      text,
      int(width),
      string(filler)))(text)

  private def plain(value: Node) = TextCasts.plain(value, plainDecimals = true)
  private def orNull(text: Node) = coalesce(text, string("null"))
  private def length(text: Node) = primitive("length", IntegerType)(text)
  private def isNegative(text: Node) = primitive("starts_with", BooleanType)(text, string("-"))
  private def concat(parts: Node*) = primitive("concat", StringType)(string("") +: parts: _*)
}
