package io.ferro.expr

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.json.{JsonExpressionUtils, StructsToJsonEvaluator}
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}
import org.apache.spark.sql.catalyst.expressions.url.ParseUrlEvaluator
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Dates.{Monday, daysSince, extract}
import io.ferro.expr.Maps.withEntries
import io.ferro.expr.Nested.{mapOf, take}
import io.ferro.expr.NestedOrder.sortedIndices
import io.ferro.expr.Node._
import io.ferro.expr.OnError.Wrap
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** The rules for expressions that Spark 3.5 lacks, or has in another form. */
private object Spark4Functions {
  def families: Seq[Family] =
    Seq(Planned, Names, LetterCase, Words, Json, Variants, Encodings, UrlParts)

  private object Planned extends Family("Columns and constants") {
    rule[KnownNotContainsNull]()(_.child)

    // It differs from `hash` only for collated strings, which no column holds.
    rule[CollationAwareMurmur3Hash]()(e => fold("murmur3", IntegerType, int(e.seed) +: children(e)))

    // Spark's planner puts maps in order before it groups or partitions by them.
    rule[MapSort]() { e =>
      withEntries(e.base)((k, v) => let(sortedIndices(k))(at => mapOf(take(k, at), take(v, at))))
    }
  }

  private object Names extends Family("Dates") {
    rule[DayName]("dayname")(e => name("MonTueWedThuFriSatSun", daysSince(Monday, e.child), 0))

    rule[MonthName]("monthname") { e =>
      name("JanFebMarAprMayJunJulAugSepOctNovDec", extract("month", e.child, IntegerType, Wrap), 1)
    }

    /** One of a list of names of three letters, which are numbered from `first`. */
    private def name(names: String, number: Node, first: Int): Node = {
      val offset = call("multiply", IntegerType, Wrap)(number, int(3))
      val position = call("add", IntegerType, Wrap)(offset, int(1 - 3 * first))
      call("substring", StringType)(string(names), position, int(3))
    }
  }

  private object Words extends TextFamily("More strings") {
    private val Utils = classOf[ExpressionImplUtils]

    replaced[IsValidUTF8]("is_valid_utf8")
    replaced[MakeValidUTF8]("make_valid_utf8")
    rule[Invoke]() { e =>
      val isText = e.targetObject.dataType.isInstanceOf[StringType]
      (e.targetObject, e.functionName) match {
        case (_, "isValid") if isText => direct("is_valid_utf8")(e)
        case (_, "makeValid") if isText => direct("make_valid_utf8")(e)
        case (Literal(parser: ParseUrlEvaluator, _), "evaluate") =>
          Urls.parse(e.arguments, parser.failOnError)
        case (Literal(writer: StructsToJsonEvaluator, _), "evaluate") =>
          JsonWriting.toJson(
            translated(e.arguments.head).as(writer.inputSchema),
            writer.options,
            writer.timeZoneId)
        case _ => throw Unsupported(s"expression ${Translator.nameOf(e)} is not supported")
      }
    }

    replaced[ValidateUTF8]("validate_utf8")
    replaced[TryValidateUTF8]("try_validate_utf8")
    method(Utils, "validateUTF8String")(validate(raise))
    method(Utils, "tryValidateUTF8String")(validate(nullOf))

    private def validate(otherwise: DataType => Node)(e: StaticInvoke): Node =
      let(e.arguments.head) { value =>
        caseWhen(not(primitive("is_valid_utf8", BooleanType)(value)) -> otherwise(e.dataType))(
          value)
      }
  }

  private object UrlParts extends TextFamily("URLs") {
    private val Limits = "The part and the key must be constants."

    replaced[TryUrlDecode]("try_url_decode")
    replaced[ParseUrl]("parse_url", Limits)
    replaced[TryParseUrl]("try_parse_url", Limits)
  }

  private object Json extends TextFamily("JSON") {
    replaced[StructsToJson]("to_json", JsonWriting.Limits)

    replaced[LengthOfJsonArray]("json_array_length")
    method(classOf[JsonExpressionUtils], "lengthOfJsonArray")(direct("json_array_length"))

    replaced[JsonObjectKeys]("json_object_keys")
    method(classOf[JsonExpressionUtils], "jsonObjectKeys")(direct("json_object_keys"))
  }

  private object Encodings extends TextFamily("Digests and encodings") {

    /** As in `kernels/expr/codec/charsets.cuh`. */
    private val Charsets = Seq("UTF-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16BE", "UTF-16LE")
    private val CharsetLimits =
      s"The charset must be a constant: ${Charsets.mkString(", ")}. Not " +
        "with `spark.sql.legacy.codingErrorAction`."

    replaced[Encode]("encode", CharsetLimits)
    method(classOf[Encode], "encode") { e =>
      primitive("encode", e.dataType)(javaString(e.arguments.head), charset(e))
    }

    replaced[Decode]("decode", CharsetLimits)
    method(classOf[StringDecode], "decode") { e =>
      primitive("decode", e.dataType)(e.arguments.head, charset(e))
    }

    private def charset(e: StaticInvoke): Node = {
      if (known[Boolean](e.arguments(3), "the action on a coding error")) {
        throw Unsupported(s"${e.functionName} is not supported with the legacy action on errors")
      }
      val name = known[UTF8String](e.arguments(1), "a charset").toString
      val index = Charsets.map(_.toLowerCase(Locale.ROOT)).indexOf(name.toLowerCase(Locale.ROOT))
      if (index < 0) throw Unsupported(s"the charset $name is not supported")
      int(index)
    }
  }
}
