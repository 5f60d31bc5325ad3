package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._

import io.ferro.expr.Node._

object CodecFunctions extends TextFamily("Digests and encodings") {
  rule[Md5]("md5")(direct("md5"))
  rule[Sha1]("sha, sha1")(direct("sha1"))
  rule[Sha2]("sha2")(direct("sha2"))
  rule[Crc32]("crc32")(direct("crc32"))

  replaced[Base64]("base64")
  method(classOf[Base64], "encode")(direct("base64"))
  rule[UnBase64]("unbase64")(e =>
    primitive("unbase64", e.dataType)(e.child, boolean(e.failOnError)))
  rule[Unhex]("unhex")(e =>
    primitive("unhex", e.dataType, OnError.raiseOrNull(e.failOnError))(e.child))
  replaced[ToBinary]("to_binary")
  replaced[TryToBinary]("try_to_binary")
}
