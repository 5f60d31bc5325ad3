package io.ferro.expr

import java.time.ZoneId
import java.util.Locale

import scala.util.Try
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.util.{GenericArrayData, ResolveDefaultColumns}
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_SECOND
import org.apache.spark.sql.execution.ferro.shim.{Shim, SparkJson}
import org.apache.spark.sql.internal.{LegacyBehaviorPolicy, SQLConf}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Nested.{arrayOf, mapOf, plus, structOf, tabulate}
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** The one row that `json_tuple` generates. */
final case class JsonTupleRow(children: Seq[Expression]) extends Expression with CodegenFallback {
  @transient private lazy val generator = JsonTuple(children)

  override def nullable: Boolean = true
  override def dataType: DataType = generator.elementSchema
  override def eval(row: InternalRow): Any = generator.eval(row).asInstanceOf[Seq[InternalRow]].head
  override protected def withNewChildrenInternal(others: IndexedSeq[Expression]): Expression =
    copy(others)
}

/** The rows that a line of a JSON file gives. `path` is for the words of an error. */
final case class JsonRecords(line: Expression, path: Expression, reader: SparkJson)
    extends BinaryExpression
    with CodegenFallback {

  override def left: Expression = line
  override def right: Expression = path
  override def dataType: DataType = ArrayType(reader.schema)

  override protected def nullSafeEval(bytes: Any, file: Any): Any =
    try
      new GenericArrayData(reader.parse(bytes.asInstanceOf[Array[Byte]]).map(_.copy()).toArray[Any])
    catch { case NonFatal(cause) => throw Shim.errorInFile(file.toString, cause) }

  override protected def withNewChildrenInternal(line: Expression, path: Expression): Expression =
    copy(line, path)
}

/**
 * Reads JSON by a schema, with the functions of `kernels/expr/json/parts.cuh`. It takes the documents
 * that are well formed and fit the schema, on which all of Spark's modes agree. Most others make their row odd.
 */
private[expr] object JsonReading {
  val Limits: String =
    "No options but `mode` and `columnNameOfCorruptRecord`. No binary values or intervals. " +
      "Spark takes each row that is [odd](strings.md#json)."

  private val CorruptOption = "columnnameofcorruptrecord"
  private val ExactStrings = "spark.sql.json.enableExactStringParsing"
  private val PlaceBytes = 8L

  /** What a string must look like to be taken for each type. Spark takes more. */
  private val Day = raw"\d{4}-\d\d-\d\d"
  private val Time = raw"$Day[T ]\d\d:\d\d:\d\d(?:\.\d{1,9})?"
  private val Instant = raw"$Time(?:Z|[+-]\d\d:\d\d)?"
  private val Digits = raw"-?\d{1,38}(?:\.\d{1,38})?"

  def fromJson(e: JsonToStructs): Node = {
    val options = e.options.map { case (key, value) => key.toLowerCase(Locale.ROOT) -> value }
    options.foreach {
      case (CorruptOption, _) =>
      case ("mode", mode) if Seq("PERMISSIVE", "FAILFAST").exists(_.equalsIgnoreCase(mode)) =>
      case (key, _) => throw Unsupported(s"from_json with the option $key is not supported")
    }
    val corrupt = options.getOrElse(CorruptOption, SQLConf.get.columnNameOfCorruptRecord)
    val (whole, values) =
      (document(Translator.node(e.child)), new Values(e.zoneId, keepsText = false))
    e.dataType match {
      case struct: StructType
          if struct.exists(field => field.name == corrupt && field.dataType != StringType) =>
        throw Unsupported("the field for corrupt records is not a string")
      case struct: StructType =>
        val isLenient =
          !options.get("mode").exists(_.equalsIgnoreCase("FAILFAST")) && !struct.names.contains(
            corrupt)
        values.struct(whole, struct, leftNull = Some(corrupt), isLenient)
      case other => values.read(whole, other)
    }
  }

  def records(e: JsonRecords): Node = {
    val keepsText = Try(SQLConf.get.getConfString(ExactStrings)).toOption.exists(_.toBoolean)
    val whole = document(Translator.node(e.line).as(StringType))
    val row = new Values(e.reader.zone, keepsText).struct(
      whole,
      e.reader.schema,
      Some(e.reader.corruptColumn))
    arrayOf(row.dataType, Seq(row))
  }

  def tuple(json: Node, names: Seq[String], row: DataType): Node =
    withFields(document(json), names.distinct)(named =>
      structOf(row, names.map(name => text(named(name)))))

  private def document(json: Node) = primitive("json_document", StringType)(json).leaving

  private def text(value: Node) =
    primitive("json_text", StringType)(value, int(ThisJava.digits)).leaving

  private def part(value: Node, places: Node, index: Node) =
    primitive("json_part", StringType)(value, places, index)

  private def withFields(value: Node, names: Seq[String])(body: (String => Node) => Node) =
    unlessNull(value) { v =>
      val wanted =
        literal(new GenericArrayData(names.map(UTF8String.fromString)), ArrayType(StringType))
      let(primitive("json_fields", BinaryType)(v, wanted.as(BinaryType)).leaving) { places =>
        body(name => part(v, places, int(names.indexOf(name))))
      }
    }

  /** `body` gets the count of the elements or entries, and each one's part by its index. */
  private def withItems(value: Node, ofObject: Boolean)(body: (Node, Node => Node) => Node) =
    unlessNull(value) { v =>
      let(primitive("json_items", BinaryType)(v, boolean(ofObject)).leaving) { places =>
        val size = primitive("octet_length", IntegerType)(places)
        body(
          quotient(size, if (ofObject) 2 * PlaceBytes else PlaceBytes, "down", IntegerType),
          part(v, places, _))
      }
    }

  /** With `keepsText`, a string that is read from any other value has that value's very text. */
  private final class Values(zone: ZoneId, keepsText: Boolean) {
    def read(value: Node, to: DataType, isLenient: Boolean = false): Node = to match {
      case StringType if keepsText =>
        let(value) { v =>
          val isQuoted =
            Seq("\"", "'").map(mark => primitive("starts_with", BooleanType)(v, string(mark)))
          caseWhen(or(isQuoted: _*) -> text(v))(v)
        }
      case StringType => text(value)
      case fields: StructType => struct(value, fields, None)
      case ArrayType(element, _) =>
        withItems(value, ofObject = false)((count, at) =>
          tabulate(count)(i => read(at(i), element))).as(to)
      case MapType(StringType, item, _) =>
        withItems(value, ofObject = true) { (count, at) =>
          mapOf(
            tabulate(count)(i => text(at(plus(i, i)))),
            tabulate(count)(i => read(at(plus(plus(i, i), int(1))), item)))
        }.as(to)
      case _ => unlessNull(value)(v => coalesce(flat(v, to), misfit(v, to, isLenient)))
    }

    /** If it `isLenient`, a flat field whose value is of another kind is null, as in a partial result. */
    def struct(
        value: Node,
        to: StructType,
        leftNull: Option[String],
        isLenient: Boolean = false): Node = {
      if (to.names.distinct.length < to.length || ResolveDefaultColumns.hasExistenceDefaultValues(
          to))
        throw Unsupported("from_json is not supported for a repeated field or a default value")
      withFields(value, to.names.toSeq.filterNot(leftNull.contains)) { named =>
        structOf(
          to,
          to.map(field =>
            if (leftNull.contains(field.name)) nullOf(field.dataType)
            else read(named(field.name), field.dataType, isLenient))
        )
      }
    }

    /** For a value that `flat` has not read. */
    private def misfit(value: Node, to: DataType, isLenient: Boolean) = {
      def mayFit = Lambdas.over(value)(RLike(_, Literal(s"^(?:${kindsFor(to)})")))
      if (isLenient) caseWhen(mayFit -> leaveToSpark(to))(nullOf(to)) else leaveToSpark(to)
    }

    /** How the values begin that Spark's parser tries to convert to a type. */
    private def kindsFor(to: DataType) = {
      val (integer, number, quote) = (raw"-?\d+$$", raw"[-\d]", "[\"']")
      to match {
        case BooleanType => "[tf]"
        case FloatType | DoubleType => raw"$number|$quote[-+IN\\]"
        case _: DecimalType => s"$number|$quote"
        case DateType | TimestampNTZType => quote
        case TimestampType => s"$integer|$quote"
        case _ => integer
      }
    }

    /** Null if the value is odd. No string, with its quotes, passes for a number. */
    private def flat(value: Node, to: DataType): Node = to match {
      case BooleanType =>
        caseWhen(
          equal(value, string("true")) -> boolean(true),
          equal(value, string("false")) -> boolean(false))(nullOf(to))
      case ByteType | ShortType | IntegerType | LongType => integer(value, to)
      case FloatType | DoubleType =>
        val parsed = primitive(s"parse_float${8 * to.defaultSize}", to, OnError.Null)(value)
        caseWhen(equal(value, string("-0")) -> nullOf(to))(parsed)
      case decimal: DecimalType =>
        val digits = coalesce(quoted(value, Digits), value)
        primitive("parse_decimal", to, OnError.Null)(digits +: decimalShape(decimal): _*)
      case DateType => time(quoted(value, Day), to)
      case TimestampNTZType => time(quoted(value, Time), to)
      case TimestampType =>
        val seconds =
          call("multiply", to, OnError.Wrap)(integer(value, LongType), long(MICROS_PER_SECOND))
        coalesce(time(quoted(value, Instant), to), seconds)
      case _ => throw Unsupported(s"from_json to ${to.catalogString} is not supported")
    }

    private def integer(value: Node, to: DataType) =
      primitive("parse_integer", to, OnError.Null)(value, int(8 * to.defaultSize), boolean(false))

    /** What a string holds, if that matches the pattern. */
    private def quoted(value: Node, pattern: String) = {
      val matches = Lambdas.over(value)(RLike(_, Literal("^\"" + pattern + "\"$")))
      caseWhen(matches -> text(value))(nullOf(StringType))
    }

    private def time(text: Node, to: DataType) = {
      if (SQLConf.get.legacyTimeParserPolicy == LegacyBehaviorPolicy.LEGACY)
        throw Unsupported("from_json does not support the legacy parser of times")
      Lambdas.over(text)(Cast(_, to, Some(zone.getId), EvalMode.LEGACY))
    }
  }
}
