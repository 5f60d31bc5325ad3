package io.ferro.expr

import scala.util.Try

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.variant._
import org.apache.spark.sql.execution.datasources.VariantMetadata
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Nested.{mapOf, structOf, tabulate}
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** Spark's functions of variants, composed of those in `kernels/expr/variant/primitives.cuh`. */
private object Variants extends TextFamily("JSON") {
  private val Limits =
    "A path must be a constant. Spark takes each row that is [odd](strings.md#variants)."
  private val Utils = VariantExpressionEvalUtils.getClass

  /** As `Kind` in `kernels/expr/variant/encoding.cuh`. */
  private object Kind extends Enumeration {
    val Null, Boolean, Integer, Double, Decimal, Date, Timestamp, TimestampNtz = Value
    val Float, Binary, String, Object, Array = Value
  }

  /** The type that Spark casts from, for each kind that has just one. */
  private val Scalars = Seq(
    Kind.Integer -> LongType,
    Kind.String -> StringType,
    Kind.Boolean -> BooleanType,
    Kind.Double -> DoubleType,
    Kind.Date -> DateType,
    Kind.Timestamp -> TimestampType,
    Kind.TimestampNtz -> TimestampNTZType,
    Kind.Float -> FloatType,
    Kind.Binary -> BinaryType
  )

  replaced[ParseJson]("parse_json, try_parse_json", Limits)
  method(Utils, "parseJson")(e =>
    primitive("variant_parse", BinaryType)(e.arguments.head).leaving.as(VariantType))

  replaced[IsVariantNull]("is_variant_null", Limits)
  method(Utils, "isVariantNull") { e =>
    coalesce(equal(new Part(e.arguments.head, int(0)).kind, int(Kind.Null.id)), boolean(false))
  }

  rule[VariantGet]("variant_get, try_variant_get", Limits) { e =>
    val path = known[UTF8String](e.path, "a variant's path").toString
    val steps = Try(VariantPathParser.parse(path).get).getOrElse(throw Unsupported(
      "a variant's path is not valid"))
    let(e.child) { whole =>
      val found = steps.foldLeft(new Part(whole, int(0))) {
        case (part, ObjectExtraction(name)) => part.field(name)
        case (part, ArrayExtraction(index)) => part.item(int(index), ofObject = false)
      }
      new Casting(e.failOnError, e.timeZoneId).cast(found, e.dataType)
    }
  }

  def cast(e: Cast): Node = let(e.child) { whole =>
    new Casting(e.evalMode != EvalMode.TRY, e.timeZoneId).cast(new Part(whole, int(0)), e.dataType)
  }

  def parts(struct: StructType): Node = {
    val whole = BoundReference(0, VariantType, nullable = true)
    val fields = struct.map { field =>
      val wanted = VariantMetadata.fromMetadata(field.metadata)
      val (path, failsOnError, zone) = (wanted.path, wanted.failOnError, wanted.timeZoneId)
      if (wanted != VariantMetadata(path, failsOnError, zone))
        throw Unsupported("the scan is to put off the errors of a variant's casts")
      if (path == "$" && field.dataType == VariantType) whole
      else VariantGet(whole, Literal(path), field.dataType, failsOnError, Some(zone))
    }
    val all = CreateStruct(fields)
    Translator.translate(If(IsNull(whole), Literal(null, all.dataType), all))
  }

  /** A value within a variant. If `place` is null, there is none. */
  private final class Part(val whole: Node, val place: Node) {
    def read(function: String, as: DataType, more: Node*): Node =
      primitive(s"variant_$function", as)(whole.as(BinaryType) +: place +: more: _*)

    def kind: Node = read("kind", IntegerType).leaving
    def count: Node = read("count", IntegerType)
    def json: Node = read("json", StringType, int(ThisJava.digits)).leaving

    def field(name: String): Part = {
      if (name.exists(_ >= Character.MIN_SURROGATE))
        throw Unsupported("a variant's field has a rare character")
      new Part(whole, read("field", IntegerType, string(name)).leaving)
    }

    def item(index: Node, ofObject: Boolean): Part =
      new Part(whole, read("item", IntegerType, index, boolean(ofObject)).leaving)

    def scalar(dataType: DataType): Node = dataType match {
      case StringType => javaString(read("bytes", dataType))
      case BinaryType => read("bytes", dataType)
      case FloatType | DoubleType => read("real", dataType)
      case _ => read("integer", dataType)
    }
  }

  /** Spark words the error of a value that cannot be cast. */
  private final class Casting(failsOnError: Boolean, zone: Option[String]) {
    private type Way = (Kind.Value, Node)

    def cast(from: Part, to: DataType): Node =
      if (to == VariantType) from.read("copy", BinaryType).leaving.as(to)
      else
        let(from.place) { place =>
          val part = new Part(from.whole, place)
          unlessNull(part.kind) { kind =>
            val all = (Kind.Null -> nullOf(to)) +: ways(part, to)
            caseWhen(all.map { case (which, value) => equal(kind, int(which.id)) -> value }: _*)(
              invalid(to))
          }
        }

    private def invalid(to: DataType) = if (failsOnError) leaveToSpark(to) else nullOf(to)

    private def ways(part: Part, to: DataType): Seq[Way] = to match {
      case ArrayType(element, _) =>
        Seq(Kind.Array -> tabulate(part.count)(i =>
          cast(part.item(i, ofObject = false), element)).as(to))
      case MapType(StringType, value, _) =>
        val names = tabulate(part.count)(part.read("name", StringType, _).leaving)
        val values = tabulate(part.count)(i => cast(part.item(i, ofObject = true), value))
        Seq(Kind.Object -> mapOf(names, values).as(to))
      case struct: StructType if struct.names.distinct.length == struct.length =>
        Seq(Kind.Object -> structOf(
          to,
          struct.map(field => cast(part.field(field.name), field.dataType))))
      case StringType =>
        Seq(Kind.Object, Kind.Array, Kind.Decimal).map(_ -> part.json) ++ scalars(part, to)
      case _: NumericType | BooleanType | BinaryType | DateType | TimestampType | TimestampNTZType =>
        scalars(part, to) ++ Option.when(Cast.canAnsiCast(DecimalType.USER_DEFAULT, to))(
          Kind.Decimal -> decimal(part, to))
      case _ => throw Unsupported(s"a cast from VARIANT to ${to.sql} is not supported")
    }

    private def scalars(part: Part, to: DataType): Seq[Way] = Scalars.collect {
      case (kind, LongType) if to == TimestampType =>
        kind -> coalesce(
          call("multiply", to, OnError.Null)(part.scalar(LongType), long(1000000)),
          invalid(to))
      case (kind, from) if Cast.canAnsiCast(from, to) =>
        kind -> (try coalesce(tried(part.scalar(from), to), invalid(to))
        catch { case Unsupported(_) => leaveToSpark(to) })
    }

    /** Each row's has a scale of its own, so it goes by way of its digits. */
    private def decimal(part: Part, to: DataType): Node = {
      def parsed(function: String, as: DataType, more: Node*) =
        primitive(function, as, OnError.Null)(part.json +: more: _*)
      val value = to match {
        case FloatType | DoubleType => parsed(s"parse_float${8 * to.defaultSize}", to)
        // As any of Spark's wide decimals does.
        case ByteType | ShortType | IntegerType => tried(parsed("parse_float64", DoubleType), to)
        case LongType => parsed("parse_integer", to, int(64), boolean(true))
        case target: DecimalType => parsed("parse_decimal", to, decimalShape(target): _*)
        case BooleanType => tried(parsed("parse_float64", DoubleType), to)
        case _ =>
          // So short a text has no more digits after its point, and such seconds cannot overflow.
          val seconds = DecimalType(30, 18)
          val isShort = Nested.less(primitive("octet_length", IntegerType)(part.json), int(21))
          caseWhen(isShort -> tried(
            parsed("parse_decimal", seconds, decimalShape(seconds): _*),
            to))(nullOf(to))
      }
      val overflows = Seq(ByteType, ShortType, IntegerType).contains(to)
      coalesce(value, if (overflows) invalid(to) else leaveToSpark(to))
    }

    private def tried(value: Node, to: DataType) =
      Lambdas.over(value)(Cast(_, to, zone, EvalMode.TRY))
  }
}
