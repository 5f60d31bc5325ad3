package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._

import io.ferro.expr.Node._

object TextFunctions extends Family("Strings") {
  rule[Substring]("substring, left")(e => call("substring", e.dataType)(children(e): _*))
}
