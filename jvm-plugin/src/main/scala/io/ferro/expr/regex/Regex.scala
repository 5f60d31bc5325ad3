package io.ferro.expr.regex

import java.nio.charset.StandardCharsets.UTF_8
import java.util.regex.{Pattern, PatternSyntaxException}

import scala.collection.mutable

import io.ferro.wire.Unsupported

/** A Java regular expression. Whatever the kernels cannot match as Java does is [[Unsupported]]. */
private[expr] final class Regex(source: String) {
  import Regex._

  if (source.length > MaxLength) Parser.refuse(s"more than $MaxLength characters")

  val groupCount: Int = compiled(source).matcher("").groupCount

  private val parser = new Parser(source)

  /** The kernels number the groups in `saved` from 1. */
  def program(saved: Seq[Int]): Array[Byte] = {
    if (saved.size > MaxSavedGroups) Parser.refuse(s"more than $MaxSavedGroups groups in use")
    new Compiler(parser.root, saved, startsInPairs).compile()
  }

  /** The groups that a replacement uses, and its form for `kernels/expr/regex/primitives.cuh`. */
  def replacement(text: String): (Seq[Int], Array[Byte]) = {
    def malformed = Unsupported("the replacement of a regular expression is malformed")
    val saved = mutable.Buffer.empty[Int]
    def reference(group: Int): Array[Byte] = {
      if (group != 0 && !saved.contains(group)) saved += group
      Array(GroupMark, (saved.indexOf(group) + 1).toByte)
    }
    val pieces = Piece.findAllIn(text).flatMap {
      case "\\" | "$" => throw malformed
      case Named(name) => reference(parser.groupNamed(name).getOrElse(throw malformed))
      case piece if piece.head == '$' =>
        // The number takes as many digits as make a group's.
        val numbers = piece.iterator.drop(1).scanLeft(0)(_ * 10 + _.asDigit).drop(1)
        val groups = numbers.takeWhile(_ <= groupCount).toSeq
        if (groups.isEmpty) throw malformed
        reference(groups.last) ++ piece.drop(1 + groups.size).getBytes(UTF_8)
      case piece => piece.stripPrefix("\\").getBytes(UTF_8)
    }.toArray
    (saved.toSeq, pieces)
  }

  /**
   * Whether Java also tries a match between the two units of a supplementary character, which
   * depends on the classes in the pattern. In this text, only that place is no word boundary.
   */
  private def startsInPairs: Boolean = compiled(s"\\B(?:|$source)").matcher("a😀a").find()
}

private[expr] object Regex {
  val MaxLength = 4000

  /** Half of `kSlots`. */
  val MaxSavedGroups = 16

  private val GroupMark = 0xff.toByte
  private val Piece = """(?s)[^\\$]+|\\.|\$\d+|\$\{\p{Alnum}+\}|.""".r
  private val Named = """\$\{(.*)\}""".r

  private def compiled(source: String): Pattern =
    try Pattern.compile(source)
    catch {
      case _: PatternSyntaxException => throw Unsupported("a regular expression is malformed")
    }
}
