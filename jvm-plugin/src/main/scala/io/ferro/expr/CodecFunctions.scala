package io.ferro.expr

import java.util.Locale

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke
import org.apache.spark.unsafe.types.UTF8String

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

object CodecFunctions extends TextFamily("Digests and encodings") {

  /** As in `kernels/expr/codec/charsets.cuh`. */
  private val Charsets = Seq("UTF-8", "US-ASCII", "ISO-8859-1", "UTF-16", "UTF-16BE", "UTF-16LE")
  private val CharsetLimits = s"The charset must be a constant: ${Charsets.mkString(", ")}. Not " +
    "with `spark.sql.legacy.codingErrorAction`."

  rule[Md5]("md5")(direct("md5"))
  rule[Sha1]("sha, sha1")(direct("sha1"))
  rule[Sha2]("sha2")(direct("sha2"))
  rule[Crc32]("crc32")(direct("crc32"))

  replaced[Base64]("base64")
  method(classOf[Base64], "encode")(direct("base64"))
  rule[UnBase64]("unbase64")(e => text("unbase64", e.dataType)(e.child, boolean(e.failOnError)))
  rule[Unhex]("unhex")(e => text("unhex", e.dataType, OnError.raiseOrNull(e.failOnError))(e.child))
  replaced[ToBinary]("to_binary")
  replaced[TryToBinary]("try_to_binary")

  replaced[Encode]("encode", CharsetLimits)
  method(classOf[Encode], "encode") { e =>
    text("encode", e.dataType)(javaString(e.arguments.head), charset(e))
  }

  replaced[Decode]("decode", CharsetLimits)
  method(classOf[StringDecode], "decode") { e =>
    text("decode", e.dataType)(e.arguments.head, charset(e))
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
