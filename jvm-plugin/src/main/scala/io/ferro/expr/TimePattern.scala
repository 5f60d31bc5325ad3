package io.ferro.expr

import java.nio.charset.StandardCharsets.UTF_8
import java.time.{Instant, ZoneId, ZoneOffset}
import java.time.format.DateTimeFormatter
import java.util.Locale

import scala.util.Try

import org.apache.spark.sql.catalyst.util.{LegacyDateFormats, TimestampFormatter}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}

import io.ferro.wire.Unsupported

/** Compiles a date and time pattern to the steps that `kernels/parse/time_pattern.cuh` describes. */
object TimePattern {
  private val MaxLength = 120
  private val MaxOpenSections = 4

  def forPrinting(pattern: String, zone: ZoneId): Array[Byte] =
    encode(new Compiler(pattern, printedIn = Some(zone)).steps)

  /** Spark half checks and half ignores an offset in a time that has no zone. */
  def forParsing(pattern: String, hasZone: Boolean): Array[Byte] = {
    val compiler = new Compiler(pattern, printedIn = None)
    val fields = compiler.steps.map(_.field).toSet
    if (!hasZone && fields(Field.Offset)) compiler.refuse("it has an offset")
    if (Hours.count(fields) > 1) compiler.refuse("it has two kinds of hour")
    encode(reserveDigits(compiler.steps))
  }

  private object Field extends Enumeration {
    val Year, Month, Day, DayOfYear, Hour, ClockHour, HourOfHalf, ClockHourOfHalf, Half = Value
    val Minute, Second, Nanosecond, Offset, Quarter, Weekday = Value
  }

  private object Kind extends Enumeration {
    val Literal, Unsigned, Signed, Padded, ShortYear, Fraction, ShortName, FullName = Value
    val Offset, ZuluOffset, Open, Close = Value
  }

  private val Hours = Seq(Field.Hour, Field.ClockHour, Field.HourOfHalf, Field.ClockHourOfHalf)

  /** The letters that stand for a number of one or two digits. */
  private val SmallNumbers = "HkKh".zip(Hours).toMap ++ Map(
    'M' -> Field.Month,
    'L' -> Field.Month,
    'd' -> Field.Day,
    'm' -> Field.Minute,
    's' -> Field.Second,
    'Q' -> Field.Quarter,
    'q' -> Field.Quarter)

  private final case class Step(
      kind: Kind.Value,
      field: Field.Value = Field.Year,
      least: Int = 0,
      most: Int = 0,
      reserved: Int = 0) {

    def members: Seq[Int] = Seq(kind.id, field.id, least, most, reserved)

    def isFixedNumber: Boolean =
      least == most && Set(Kind.Unsigned, Kind.ShortYear, Kind.Fraction)(kind)
  }

  private def encode(steps: Seq[Step]): Array[Byte] =
    steps.flatMap(_.members).map(_.toByte).toArray

  /**
   * In a run of numbers, the last of varying width leaves digits for those after it. A fraction of
   * varying width ends the run, and gets none.
   */
  private def reserveDigits(steps: Seq[Step]): Seq[Step] = {
    def varies(step: Step) =
      Set(Kind.Unsigned, Kind.Signed, Kind.Padded)(step.kind) && !step.isFixedNumber
    steps.zipWithIndex.map { case (step, index) =>
      val (fixed, rest) = steps.drop(index + 1).span(_.isFixedNumber)
      val isLast = varies(step) && !rest.headOption.exists(varies)
      if (isLast) step.copy(reserved = fixed.map(_.most).sum) else step
    }
  }

  /** Quoted text, a run of one letter, or any other character. */
  private val Token = """(?s)'(?:[^']|'')*'|([a-zA-Z])\1*|.""".r

  private final class Compiler(pattern: String, printedIn: Option[ZoneId]) {
    private val isParsing = printedIn.isEmpty

    def refuse(why: String): Nothing =
      throw Unsupported(s"the pattern '${pattern.take(MaxLength)}' is not supported: $why")

    val steps: Seq[Step] = {
      if (pattern.length > MaxLength) refuse(s"it has over $MaxLength characters")
      if (SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY) {
        refuse(s"${SQLConf.LEGACY_TIME_PARSER_POLICY.key} is LEGACY")
      }
      val legacy = LegacyDateFormats.SIMPLE_DATE_FORMAT
      if (Try(TimestampFormatter(pattern, ZoneOffset.UTC, legacy, isParsing)).isFailure) {
        refuse("Spark rejects it")
      }
      // Spark then cuts the pattern up by rules of its own.
      if (isParsing && pattern.contains('S') && pattern.contains("''")) {
        refuse("it has both a fraction and a doubled quote")
      }
      val listed = Token.findAllIn(pattern).flatMap(compile).toVector
      val open = listed.scanLeft(0) { (open, step) =>
        if (step.kind == Kind.Open) open + 1 else if (step.kind == Kind.Close) open - 1 else open
      }
      if (open.max > MaxOpenSections) refuse(s"it nests over $MaxOpenSections optional sections")
      listed ++ Seq.fill(open.last)(Step(Kind.Close))
    }

    private def compile(token: String): Seq[Step] = token match {
      case "[" => Seq(Step(Kind.Open))
      case "]" => Seq(Step(Kind.Close))
      case "'" => refuse("a quote is not closed")
      case "''" => literal("'")
      case _ if token.head == '\'' => literal(token.tail.init.replace("''", "'"))
      case "QQQ" | "qqq" => literal("Q") ++ compile("Q")
      case "VV" | "z" | "zz" | "zzz" | "zzzz" => literal(zoneName(token))
      case _ if token.head < 0x80 && token.head.isLetter => Seq(field(token.head, token.length))
      case _ => literal(token)
    }

    private def literal(text: String): Seq[Step] = {
      def isRisky(c: Char) =
        c >= 0x80 && (c.toUpper != c.toLower || c.isSurrogate || c == 0xfffd)
      if (isParsing && text.exists(isRisky)) refuse("its text has letters beyond ASCII")
      text.getBytes(UTF_8).toSeq.map(byte => Step(Kind.Literal, least = byte & 0xff))
    }

    private def zoneName(letters: String): String = printedIn match {
      case Some(zone) if letters == "VV" || zone.getRules.isFixedOffset =>
        DateTimeFormatter.ofPattern(letters, Locale.US).withZone(zone).format(Instant.EPOCH)
      case _ => refuse("it has the name of a zone")
    }

    private def field(letter: Char, count: Int): Step = (letter, count) match {
      case ('y', 2) => Step(Kind.ShortYear, Field.Year, 2, 2)
      case ('y', _) => Step(if (count < 4) Kind.Signed else Kind.Padded, Field.Year, count, 19)
      case (_, 1) if SmallNumbers.contains(letter) => Step(Kind.Signed, SmallNumbers(letter), 1, 19)
      case (_, 2) if SmallNumbers.contains(letter) =>
        Step(Kind.Unsigned, SmallNumbers(letter), 2, 2)
      case ('D', 1) => Step(Kind.Signed, Field.DayOfYear, 1, 19)
      case ('D', _) => Step(Kind.Unsigned, Field.DayOfYear, count, 3)
      case ('S', _) => Step(Kind.Fraction, Field.Nanosecond, if (isParsing) 1 else count, count)
      case ('M' | 'L', _) => name(Field.Month, count)
      case ('E', _) => name(Field.Weekday, count)
      case ('a', _) => name(Field.Half, count)
      case ('X', _) | ('Z', 5) => Step(Kind.ZuluOffset, Field.Offset, count)
      case ('x', _) => Step(Kind.Offset, Field.Offset, count)
      case ('Z', 1 | 2 | 3) => Step(Kind.Offset, Field.Offset, 2)
      case _ => refuse(s"it has ${letter.toString * count}")
    }

    private def name(field: Field.Value, count: Int) =
      Step(if (count < 4) Kind.ShortName else Kind.FullName, field)
  }
}
