package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.{ExpressionImplUtils, Quote}
import org.apache.spark.sql.internal.SQLConf

import io.ferro.expr.Node._
import io.ferro.expr.TextFunctions.string
import io.ferro.wire.Unsupported

abstract class Spark41Dialect extends Spark4Dialect {
  override private[expr] def families: Seq[Family] = super.families :+ Quoting

  override private[expr] def requireWholeSplits(): Unit = {
    val legacy = SQLConf.LEGACY_TRUNCATE_FOR_EMPTY_REGEX_SPLIT
    if (SQLConf.get.getConf(legacy))
      throw Unsupported(s"an empty delimiter is not supported with ${legacy.key}")
  }
}

private object Quoting extends TextFamily("More strings") {
  replaced[Quote]("quote")
  method(classOf[ExpressionImplUtils], "quote") { e =>
    val (mark, escaped) = (string("'"), string("\\'"))
    val inside = primitive("replace", e.dataType)(javaString(e.arguments.head), mark, escaped)
    primitive("concat", e.dataType)(mark, inside, mark)
  }
}
