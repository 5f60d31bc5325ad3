package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.StringType
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._
import io.ferro.expr.regex.Regex
import io.ferro.wire.{CodePointTables, Unsupported}

object Urls extends TextFamily("URLs") {

  /** As in `kernels/expr/codec/url.cuh`. */
  private val Parts =
    Seq("PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "PATH", "QUERY", "FILE", "REF")

  replaced[UrlEncode]("url_encode")
  method(UrlCodec.getClass, "encode") { e =>
    primitive("url_encode", e.dataType)(javaString(e.arguments.head))
  }

  replaced[UrlDecode]("url_decode")
  method(UrlCodec.getClass, "decode") { e =>
    // Spark 3.5 passes the charset here, and always raises.
    val onError = OnError.raiseOrNull(e.arguments(1) != Literal.FalseLiteral)
    val zeros = bytes(CodePointTables.zeros)
    primitive("url_decode", e.dataType, onError)(javaString(e.arguments.head), zeros)
  }

  private[expr] def parse(arguments: Seq[Expression], failOnError: Boolean): Node = {
    val name = known[UTF8String](arguments(1), "the part of a URL").toString
    val index = if (Parts.contains(name)) Parts.indexOf(name) else Parts.size
    val part =
      primitive("parse_url", StringType)(
        javaString(arguments.head),
        int(index),
        boolean(failOnError),
        boolean(ThisJava.failsOnHugeAddress))
    arguments.lift(2).map(known[UTF8String](_, "the key of a URL's query")).fold(part) { key =>
      val pattern = new Regex(s"(&|^)$key=([^&]*)") // Spark does not quote the key.
      if (name != "QUERY") unlessNull(arguments.head)(_ => nullOf(StringType))
      else if (pattern.groupCount == 2 && !key.toString.contains('|')) {
        RegexFunctions.groupOrNull(part, pattern, 2)
      } else throw Unsupported("the key of a URL's query has a group or an alternative")
    }
  }
}
