package org.apache.spark.sql.catalyst.expressions
package json

/** Spark's own parser of JSON paths, which only one of these two packages can see. */
object FerroJsonPaths {
  import PathInstruction._

  /** A part of a path as it is written. */
  sealed trait Part
  final case class Field(name: String) extends Part
  final case class Element(index: Long) extends Part
  case object EachElement extends Part

  /** Spark finds nothing under `.*`, or by a path that it cannot parse. Nor is there this index. */
  val Nowhere: Part = Element(Int.MaxValue)

  def parse(text: String): List[Part] =
    JsonPathParser.parse(text).fold(List(Nowhere))(parts)

  private def parts(instructions: List[PathInstruction]): List[Part] = instructions match {
    case Nil => Nil
    case Key :: Named(name) :: rest => Field(name) :: parts(rest)
    case Subscript :: Index(index) :: rest => Element(index) :: parts(rest)
    case Subscript :: Wildcard :: rest => EachElement :: parts(rest)
    case _ => List(Nowhere)
  }
}
