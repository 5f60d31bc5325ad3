package org.apache.spark.sql.catalyst.expressions
package json

import io.ferro.expr.JsonPath

/** Spark's own parser of JSON paths, which only one of these two packages can see. */
object FerroJsonPaths {
  import PathInstruction._

  def parse(text: String): List[JsonPath.Part] =
    JsonPathParser.parse(text).fold(List(JsonPath.Nowhere))(parts)

  private def parts(instructions: List[PathInstruction]): List[JsonPath.Part] = instructions match {
    case Nil => Nil
    case Key :: Named(name) :: rest => JsonPath.Field(name) :: parts(rest)
    case Subscript :: Index(index) :: rest => JsonPath.Element(index) :: parts(rest)
    case Subscript :: Wildcard :: rest => JsonPath.EachElement :: parts(rest)
    case _ => List(JsonPath.Nowhere)
  }
}
