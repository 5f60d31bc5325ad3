package io.ferro.expr

import java.io.StringWriter
import java.nio.charset.Charset
import java.nio.charset.StandardCharsets.UTF_8
import java.time.{ZoneId, ZoneOffset}
import java.util.Locale

import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.csv.{CSVOptions, UnivocityGenerator}
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Nested.{arrayOf, join}
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** What Spark's CSV writer puts in a file for a row of these values. */
final case class CsvLine(children: Seq[Expression], parameters: Map[String, String], zone: String)
    extends Expression
    with CodegenFallback {

  @transient lazy val options: CSVOptions = new CSVOptions(parameters, false, zone)
  @transient private lazy val text = new StringWriter
  @transient private lazy val generator =
    new UnivocityGenerator(
      StructType(children.map(e => StructField("column", e.dataType))),
      text,
      options)

  override def nullable: Boolean = false
  override def dataType: DataType = StringType

  override def eval(row: InternalRow): Any = {
    text.getBuffer.setLength(0)
    generator.write(InternalRow.fromSeq(children.map(_.eval(row))))
    generator.flush()
    UTF8String.fromString(text.toString)
  }

  /** Empty unless the options ask for one. */
  def header(schema: StructType): String = {
    val names = new StringWriter
    val writer = new UnivocityGenerator(schema, names, options)
    if (options.headerFlag) writer.writeHeaders()
    writer.close()
    names.toString
  }

  /** Options may hold secrets. */
  override protected def flatArguments: Iterator[Any] = children.iterator

  override protected def withNewChildrenInternal(others: IndexedSeq[Expression]): Expression =
    copy(others)
}

private object CsvWriting extends Family("Columns and constants") {
  rule[CsvLine]() { e =>
    val options = Try(e.options).getOrElse(throw Unsupported("an option of CSV is not valid"))
    refusal(options).foreach(what => throw Unsupported(s"writing CSV with $what is not supported"))
    val cells = children(e).zipWithIndex.map { case (value, at) =>
      coalesce(new Cell(options, isFirst = at == 0).of(value), string(options.nullValue))
    }
    // The writer skips an empty line.
    let(join(arrayOf(StringType, cells), string(options.delimiter))) { line =>
      caseWhen(equal(line, string("")) -> line)(concat(line, string("\n")))
    }
  }

  private def refusal(options: CSVOptions): Option[String] = {
    import options._
    val conf = SQLConf.get
    Seq(
      "this separator" -> !delimiter.matches("[,;|\t\u0001^~]"),
      "this quote or escape" -> (quote != '"' || !"\\\"".contains(
        escape) || charToEscapeQuoteEscaping.isDefined),
      "quoteAll, or escapeQuotes off" -> (quoteAll || !escapeQuotes),
      "only one side trimmed" -> (ignoreLeadingWhiteSpaceFlagInWrite != ignoreTrailingWhiteSpaceFlagInWrite),
      "this nullValue or emptyValue" -> (nullValue == null || !nullValue.matches(
        raw"[\w\\/]*") || emptyValueInWrite != "\"\""),
      "another lineSep, comment, encoding or locale" -> (lineSeparatorInWrite.exists(
        _ != "\n") || isCommentSet || !Try(Charset.forName(charset)).toOption.contains(
        UTF_8) || locale != Locale.US),
      "a legacy setting" -> (conf.getConf(
        SQLConf.LEGACY_NULL_VALUE_WRITTEN_AS_QUOTED_EMPTY_STRING_CSV) || conf.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY)
    ).collectFirst { case (what, true) => what }
  }

  private def concat(parts: Node*) = primitive("concat", StringType)(parts: _*)

  /** Null for null. */
  private final class Cell(options: CSVOptions, isFirst: Boolean) {
    def of(value: Node): Node = value.dataType match {
      case StringType => text(value)
      case BooleanType | _: NumericType => TextCasts.plain(value, plainDecimals = false)
      case DateType if options.dateFormatOption.isEmpty =>
        TextCasts.plain(value, plainDecimals = false)
      case TimestampType => time(value, options.timestampFormatInWrite, options.zoneId)
      // Spark fails on a pattern that asks for its zone.
      case TimestampNTZType if !options.timestampNTZFormatInWrite.exists("VvzOXxZ".contains(_)) =>
        time(value, options.timestampNTZFormatInWrite, ZoneOffset.UTC)
      case other =>
        throw Unsupported(s"writing CSV with ${other.catalogString} in this form is not supported")
    }

    private def time(value: Node, pattern: String, zone: ZoneId) =
      text(primitive("print_time", StringType)(
        value,
        bytes(TimePattern.forPrinting(pattern, zone)),
        ZoneTable.of(zone)))

    /** A control character at an end that is trimmed is odd, as is what may pass for a comment. */
    private def text(value: Node): Node = {
      val trims = options.ignoreLeadingWhiteSpaceFlagInWrite
      val valid = primitive("to_java_string", StringType)(value)
      unlessNull(if (trims) primitive("trim_spaces", StringType)(valid) else valid) { t =>
        def has(function: String, part: String) = primitive(function, BooleanType)(t, string(part))
        val isOdd = Option.when(isFirst)(has("starts_with", "#")).toSeq ++
          (if (trims) Seq(1, -1) else Nil).map(isControl(t, _))
        val needsQuotes = Seq(options.delimiter, "\"", "\n", "\r").map(has("contains", _))
        caseWhen(
          or(boolean(false) +: isOdd: _*) -> leaveToSpark(StringType),
          or(equal(t, string("")) +: needsQuotes: _*) -> concat(
            string("\""),
            escaped(t),
            string("\"")))(t)
      }
    }

    private def isControl(text: Node, position: Int) =
      let(call("substring", StringType)(text, int(position), int(1))) { character =>
        and(compare("less", string(""), character), compare("less", character, string(" ")))
      }

    private def escaped(value: Node) =
      Seq(options.escape, '"').distinct.foldLeft(value) { (text, mark) =>
        primitive("replace", StringType)(text, string(s"$mark"), string(s"${options.escape}$mark"))
      }
  }
}
