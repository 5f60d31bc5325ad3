package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.Cast

import io.ferro.wire.Unsupported

/** Casts to and from strings. */
object TextCasts {

  /** For the support page. */
  val limits: String = "Not to or from strings."

  def translate(e: Cast): Node =
    throw Unsupported(s"a cast from ${e.child.dataType.sql} to ${e.dataType.sql} is not supported")
}
