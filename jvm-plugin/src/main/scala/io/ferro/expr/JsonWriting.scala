package io.ferro.expr

import java.time.{ZoneId, ZoneOffset}

import scala.util.Try

import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.ferro.shim.{JsonSettings, Shim}
import org.apache.spark.sql.types._

import io.ferro.expr.Maps.withEntries
import io.ferro.expr.Nested._
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

/** `to_json`, unrolled by type. Each part gives null for null. */
private[expr] final class JsonWriting private (settings: JsonSettings) {

  private def write(value: Node): Node = value.dataType match {
    case StringType => quoted(value)
    case NullType | BooleanType | ByteType | ShortType | IntegerType | LongType | _: DecimalType =>
      plain(value)
    case FloatType | DoubleType =>
      let(plain(value)) { digits =>
        val isWord =
          Seq("N", "y").map(last => primitive("ends_with", BooleanType)(digits, string(last)))
        caseWhen(or(isWord: _*) -> quoted(digits))(digits)
      }
    case BinaryType => quoted(primitive("base64", StringType)(value, boolean(false)))
    case DateType => quoted(plain(value))
    case TimestampType => time(value, settings.timestampPattern, settings.zone)
    case TimestampNTZType => time(value, settings.timestampNtzPattern, ZoneOffset.UTC)
    case _: ArrayType => enclosed("[", transform(value)((item, _) => orNull(item)), "]")
    case struct: StructType if !ResolveDefaultColumns.hasExistenceDefaultValues(struct) =>
      unlessNull(value) { s =>
        val members = struct.lazyZip(fields(s)).map { (field, item) =>
          concat(
            string(JsonSettings.quoted(field.name) + ":"),
            if (settings.skipsNulls) write(item) else orNull(item))
        }
        enclosed("{", arrayOf(StringType, members), "}")
      }
    case MapType(StringType | BooleanType | ByteType | ShortType | IntegerType | LongType, _, _) =>
      withEntries(value) { (k, v) =>
        val members = tabulate(size(k))(i =>
          concat(quoted(plain(element(k, i))), string(":"), orNull(element(v, i))))
        enclosed("{", members, "}")
      }
    case variant if Shim.isVariant(variant) =>
      primitive("variant_json", StringType)(
        value.as(BinaryType),
        int(0),
        int(ThisJava.digits)).leaving
    case other => throw Unsupported(s"to_json of ${other.catalogString} is not supported")
  }

  private def orNull(value: Node) = coalesce(write(value), string("null"))

  private def plain(value: Node) = TextCasts.plain(value, plainDecimals = false)

  private def quoted(text: Node) =
    primitive("json_quote", StringType)(primitive("to_java_string", StringType)(text))

  private def time(value: Node, pattern: String, zone: ZoneId) =
    quoted(primitive("print_time", StringType)(
      value,
      bytes(TimePattern.forPrinting(pattern, zone)),
      ZoneTable.of(zone)))

  private def concat(parts: Node*) = primitive("concat", StringType)(parts: _*)

  private def enclosed(open: String, members: Node, close: String) =
    concat(string(open), join(members, string(",")), string(close))
}

private[expr] object JsonWriting {
  private val Options = Seq("ignoreNullFields", "timestampFormat", "timeZone")

  val Limits: String =
    s"No options but ${Options.mkString("`", "`, `", "`")}. No intervals. A map's keys are strings, integers or booleans."

  def toJson(value: Node, options: Map[String, String], zone: Option[String]): Node = {
    options.keys.find(key => !Options.exists(_.equalsIgnoreCase(key))).foreach { key =>
      throw Unsupported(s"to_json with the option $key is not supported")
    }
    val settings = Try(JsonSettings(options, zone.get)).getOrElse(throw Unsupported(
      "an option of to_json is not valid"))
    new JsonWriting(settings).write(value)
  }
}
