package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.expr.Maps.withEntries
import io.ferro.expr.Nested._
import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.{Types, Unsupported}

/** Casts of structs, arrays and maps, which go part by part. */
private[expr] object NestedCasts {

  /** To another nested type. */
  def translate(e: Cast): Node = {
    def cast(part: Node, to: DataType) = Lambdas.over(part)(x => e.copy(child = x, dataType = to))
    def castAll(array: Node, to: DataType) = transform(array)((item, _) => cast(item, to))
    val value = Translator.node(e.child)
    e.dataType match {
      case to if DataType.equalsStructurally(value.dataType, to, ignoreNullability = true) =>
        value.as(to)
      case to: StructType =>
        unlessNull(value)(s => structOf(to, fields(s).lazyZip(to.map(_.dataType)).map(cast)))
      case ArrayType(element, _) => castAll(value, element)
      case MapType(key, item, _) =>
        // Spark goes on with the null of a key that fails, which no map may hold.
        if (e.evalMode == EvalMode.TRY && !Cast.canUpCast(elementType(keys(value)), key))
          throw Unsupported("a try_cast of a map's keys may give null")
        withEntries(value)((k, v) => mapOf(castAll(k, key), castAll(v, item)))
      case to => throw Unsupported(s"a cast to ${to.sql} is not supported")
    }
  }

  /** What [[TextCasts.format]] gives for a nested value. */
  def format(value: Node, e: TimeZoneAwareExpression, plainDecimals: Boolean): Node = {
    val isPretty = e.isInstanceOf[ToPrettyString]
    val legacy = SQLConf.LEGACY_COMPLEX_TYPES_TO_STRING
    if (Types.hasVariant(value.dataType)) throw Unsupported("showing variants is not supported")
    if (isPretty && Types.parts(value.dataType).contains(BinaryType))
      throw Unsupported("showing binary values is not supported")
    if (!isPretty && SQLConf.get.getConf(legacy))
      throw Unsupported(s"${legacy.key} is not supported")

    def shown(part: Node) =
      coalesce(TextCasts.format(part, e, plainDecimals), string(if (isPretty) "NULL" else "null"))
    def enclosed(open: String, parts: Node, close: String) =
      primitive("concat", StringType)(string(open), join(parts, string(", ")), string(close))
    value.dataType match {
      case _: StructType =>
        unlessNull(value)(s => enclosed("{", arrayOf(StringType, fields(s).map(shown)), "}"))
      case _: ArrayType => enclosed("[", transform(value)((item, _) => shown(item)), "]")
      case _ =>
        withEntries(value) { (k, v) =>
          val entries = tabulate(size(k)) { i =>
            primitive("concat", StringType)(
              shown(element(k, i)),
              string(" -> "),
              shown(element(v, i)))
          }
          enclosed("{", entries, "}")
        }
    }
  }
}
