package io.ferro.expr.regex

/** A piece of a parsed regular expression. */
private[regex] sealed trait Part {
  import Part._

  final def canBeEmpty: Boolean = this match {
    case _: Chars => false
    case Sequence(parts) => parts.forall(_.canBeEmpty)
    case Choice(options) => options.exists(_.canBeEmpty)
    case Group(_, body) => body.canBeEmpty
    case Repeat(body, least, _, _) => least == 0 || body.canBeEmpty
    case _: Assert | _: Look => true
  }

  /** Whether it can match in only one way. Java repeats such groups by other means. */
  final def isRigid: Boolean = this match {
    case _: Chars | _: Assert | _: Look => true
    case Sequence(parts) => parts.forall(_.isRigid)
    case _: Choice => false
    case Group(_, body) => body.isRigid
    case Repeat(body, least, most, _) => least == most && body.isRigid
  }
}

private[regex] object Part {
  final case class Chars(set: CharSet) extends Part
  final case class Sequence(parts: Seq[Part]) extends Part
  final case class Choice(options: Seq[Part]) extends Part
  final case class Group(number: Option[Int], body: Part) extends Part
  final case class Repeat(body: Part, least: Int, most: Int, mode: Mode.Value) extends Part
  final case class Assert(anchor: Anchor.Value, negated: Boolean = false) extends Part
  final case class Look(behind: Boolean, negated: Boolean, body: Part) extends Part

  val Unbounded: Int = Int.MaxValue

  object Mode extends Enumeration {
    val Greedy, Lazy, Possessive = Value
  }

  /** As in `kernels/expr/regex/pattern.cuh`. */
  object Anchor extends Enumeration {
    val TextStart, TextEnd, LineStart, LineEnd, LastLineEnd = Value
    val UnixLineStart, UnixLineEnd, UnixLastLineEnd, WordBoundary, AsciiWordBoundary = Value

    /** This Java's `\b`. */
    val Boundary: Anchor.Value =
      if (Runtime.version.feature < 19) WordBoundary else AsciiWordBoundary
  }
}
