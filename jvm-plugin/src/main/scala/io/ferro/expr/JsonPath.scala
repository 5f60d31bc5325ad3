package io.ferro.expr

import java.nio.{ByteBuffer, ByteOrder}
import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.catalyst.expressions.json.FerroJsonPaths
import org.apache.spark.sql.catalyst.expressions.json.FerroJsonPaths._

import io.ferro.wire.Unsupported

/** A path of `get_json_object`. How each wildcard writes its results depends only on the path. */
final class JsonPath private (steps: List[JsonPath.Step], flattens: Boolean) {
  import JsonPath._

  def isRoot: Boolean = steps.isEmpty

  /** A `Path` of `kernels/expr/json/path.cuh`. */
  def encoded: Array[Byte] = {
    val names = steps.map(_.name.getBytes(UTF_8))
    val offsets = names.scanLeft(Integer.BYTES * (5 + 3 * MaxSteps))(_ + _.length)
    val actions = steps.map(_.action)
    // Spark gathers in a writer of characters, which leaves surrogates as they are.
    val escapes =
      if (actions.contains(Action.Gather)) 1 else if (actions.contains(Action.List)) 2 else 0
    val out = ByteBuffer.allocate(offsets.last).order(ByteOrder.LITTLE_ENDIAN)
    out.putInt(steps.size).putInt(escapes).putInt(if (flattens) 1 else 0)
    out.putInt(Dialect.longestJsonName).putInt(ThisJava.digits)
    for (((step, name), offset) <- steps.zip(names).zip(offsets)) {
      val place = if (step.action == Action.Field) offset else step.index
      out.putInt(step.action.id).putInt(place).putInt(name.length).put(offset, name)
    }
    out.array
  }
}

object JsonPath {
  val MaxSteps = 16
  val MaxLength = 1000

  private object Action extends Enumeration {
    val Field, Element, List, Gather = Value
  }

  private object Style extends Enumeration {
    val Raw, Quoted, Flat = Value
  }

  private final case class Step(action: Action.Value, name: String = "", index: Int = 0)

  def apply(text: String): JsonPath = {
    if (text.length > MaxLength) {
      throw Unsupported(s"a JSON path has more than $MaxLength characters")
    }
    val parts =
      try FerroJsonPaths.parse(text)
      catch { case _: NumberFormatException => throw Unsupported("a JSON index is too large") }
    if (parts.size > MaxSteps) throw Unsupported(s"a JSON path has more than $MaxSteps steps")
    plan(parts, Style.Raw, Nil)
  }

  private def plan(parts: List[Part], style: Style.Value, done: List[Step]): JsonPath = {
    def next(step: Step, rest: List[Part], style: Style.Value) = plan(rest, style, done :+ step)
    parts match {
      case Nil => new JsonPath(done, style == Style.Flat)
      case Field(name) :: rest => next(Step(Action.Field, name), rest, style)
      case Element(index) :: rest =>
        val step = Step(Action.Element, index = index.min(Int.MaxValue).toInt)
        next(step, rest, if (rest.headOption.contains(EachElement)) Style.Quoted else style)
      // As in Hive, two wildcards enter one array.
      case EachElement :: EachElement :: rest => next(Step(Action.List), rest, Style.Flat)
      case EachElement :: rest if style == Style.Quoted => next(Step(Action.List), rest, style)
      case EachElement :: rest =>
        next(Step(Action.Gather), rest, if (style == Style.Raw) Style.Quoted else style)
    }
  }
}
