package io.ferro.files.csv

import java.time.{ZoneId, ZoneOffset}
import java.util.Locale

import org.apache.spark.sql.catalyst.util.{DropMalformedMode, FailFastMode, PermissiveMode}
import org.apache.spark.sql.execution.ferro.files.SparkCsv
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._

import io.ferro.expr.{TimePattern, ZoneDirectory, ZoneTable}
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.{record, struct, variant}

/** Translates a CSV scan's options and columns, or throws `Unsupported`. */
private final class CsvFormat(csv: SparkCsv) {
  import csv.options

  /** The size of univocity's buffer, unless it is set. It reads longer lines differently. */
  private val BufferChars = 1 << 20

  def message: Message = {
    checkOptions()
    val longestLine = Seq(options.inputBufferSize.getOrElse(BufferChars), options.maxCharsPerColumn)
    struct(
      "has_header" -> options.headerFlag,
      "is_multi_line" -> options.multiLine,
      "line_end" -> lineEnd,
      "separator" -> options.delimiter.head.toInt,
      "quote" -> ifUsed(options.quote),
      "escape" -> ifUsed(options.escape),
      "comment" -> ifUsed(options.comment),
      "trims_leading" -> options.ignoreLeadingWhiteSpaceInRead,
      "trims_trailing" -> options.ignoreTrailingWhiteSpaceInRead,
      "null_value" -> options.nullValue,
      "empty_value" -> options.emptyValueInRead,
      "nan" -> options.nanValue,
      "positive_infinity" -> options.positiveInf,
      "negative_infinity" -> options.negativeInf,
      "utc_names" -> Message.Bytes(ZoneDirectory.onlyUtc),
      "on_malformed" -> (options.parseMode match {
        case PermissiveMode => "keep"
        case DropMalformedMode => "drop"
        case FailFastMode => "fail"
      }),
      "fields" -> Option.unless(csv.isPruned)(Message.fromInt(csv.fields.length)),
      "max_fields" -> (options.maxColumns - 1),
      "max_line_bytes" -> (longestLine.filter(_ != -1).min - 1).max(0)
    )
  }

  def columns: Seq[Message] = {
    val indices = csv.wantedFields.map(csv.fields.indexOf)
    if (indices != indices.distinct.sorted) throw Unsupported("two columns have the same name")
    csv.output.map { column =>
      val isField = column.name != options.columnNameOfCorruptRecord
      struct(
        "data_type" -> Types.translate(column.dataType),
        "content" -> (if (isField) content(column) else Message.Text("corrupt_record")))
    }
  }

  private def checkOptions(): Unit = {
    import options._
    def refuse(what: String) = throw Unsupported(s"CSV with $what is not supported")
    val trims = ignoreLeadingWhiteSpaceInRead || ignoreTrailingWhiteSpaceInRead
    val isPlain = lineSeparator.isEmpty && inputBufferSize.isEmpty && escape != 0 && !trims
    if (multiLine && (!isPlain || csv.mayPrune || delimiter.exists(c => c < ' ' && c != '\t')))
      refuse("multiLine and these other options")
    if (charset != "UTF-8") refuse(s"the encoding $charset")
    if (parameters.contains("singleVariantColumn")) refuse("singleVariantColumn")
    if (charToEscapeQuoteEscaping.isDefined) refuse("charToEscapeQuoteEscaping")
    if (csv.fields.length >= maxColumns) refuse("as many columns as maxColumns")
    if (Seq(nullValue, emptyValueInRead, nanValue, positiveInf, negativeInf).contains(null)) {
      refuse("an option that is null")
    }
    // Spark may fail if the first line of a split has such a value.
    val hasBlankValue = Seq(nullValue, emptyValueInRead).exists(v => v.nonEmpty && v.trim.isEmpty)
    if (hasBlankValue && ignoreTrailingWhiteSpaceInRead && !ignoreLeadingWhiteSpaceInRead) {
      refuse("a nullValue or emptyValue of blanks, and only trailing white space ignored")
    }
    // Spark's last value for a line of separators and blanks then depends on the line before.
    if (ignoreLeadingWhiteSpaceInRead && emptyValueInRead != nullValue) {
      refuse("ignoreLeadingWhiteSpace, and an emptyValue that is not the nullValue,")
    }
    if (delimiter.length != 1 || delimiter.exists(c => c >= 0x80 || "\r\n\u0000".contains(c))) {
      refuse(s"the separator '$delimiter'")
    }
    val marks = (Set(quote, escape).toSeq :+ comment).filter(_ != 0)
    if (marks.exists(c => c <= ' ' || c >= 0x80) || (isCommentSet && comment == 0)) {
      refuse("a quote, escape or comment character that is blank or beyond ASCII")
    }
    val all = marks ++ delimiter ++ lineSeparator.getOrElse("")
    if (all.distinct != all) refuse("one character for two purposes")
  }

  private def ifUsed(mark: Char) = Option.when(mark != 0)(Message.fromInt(mark.toInt))

  private def lineEnd: Message = options.lineSeparator match {
    case None => if (options.multiLine) variant("byte", CsvRecords.End.toInt) else "any"
    case Some("\r\n") => "cr_lf"
    case Some(end) if end.length == 1 && end.head != 0 && end.head < 0x80 =>
      variant("byte", end.head.toInt)
    case Some(end) => throw Unsupported(s"CSV with the line separator '$end' is not supported")
  }

  private def content(column: StructField): Message = {
    val field = csv.fields.indexOf(column)
    val conf = SQLConf.get
    val castsToo =
      options.enableDateTimeParsingFallback.orElse(conf.csvEnableDateTimeParsingFallback)

    def time(pattern: Option[String], castsAfter: Boolean, zone: Option[ZoneId]) = {
      requireUsLocale(column)
      if (conf.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY) {
        throw Unsupported(s"${SQLConf.LEGACY_TIME_PARSER_POLICY.key} is LEGACY")
      }
      val steps = pattern.map(TimePattern.forParsing(_, hasZone = zone.isDefined))
      val format = struct(
        "pattern" -> steps.map[Message](Message.Bytes),
        "zone" -> Message.Bytes(ZoneTable.bytes(zone.getOrElse(ZoneOffset.UTC))),
        "tries_cast" -> (pattern.isEmpty || castsAfter),
        "may_raise" -> (conf.legacyTimeParserPolicy == LegacyBehaviorPolicy.EXCEPTION)
      )
      record("time", "field" -> field, "format" -> format)
    }

    column.dataType match {
      case DateType =>
        time(options.dateFormatInRead, castsToo.getOrElse(options.dateFormatOption.isEmpty), None)
      case TimestampType =>
        time(options.timestampFormatInRead, castsToo.contains(true), Some(options.zoneId))
      case TimestampNTZType => time(options.timestampNTZFormatInRead, castsAfter = false, None)
      case _: DecimalType =>
        requireUsLocale(column)
        variant("plain", field)
      case _: NumericType | _: StringType | BinaryType | BooleanType => variant("plain", field)
      case _: DayTimeIntervalType | _: YearMonthIntervalType => variant("by_spark", field)
      case other => throw Unsupported(s"CSV with type ${other.catalogString} is not supported")
    }
  }

  private def requireUsLocale(column: StructField): Unit = if (options.locale != Locale.US) {
    throw Unsupported(s"${column.dataType.sql} in the locale ${options.locale} is not supported")
  }
}
