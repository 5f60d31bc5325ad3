package io.ferro.expr.regex

import java.util.regex.Pattern

import scala.collection.mutable
import scala.util.Try
import scala.util.matching.Regex.Match

import io.ferro.expr.regex.Part._
import io.ferro.wire.Unsupported

/** Reads a pattern that Java has accepted, and refuses whatever it does not know. */
private[regex] final class Parser(source: String) {
  import Parser._

  private var at = 0
  private var flags = Set.empty[Char]
  private var groups = 0
  private val names = mutable.Map.empty[String, Int]
  private val wideClasses = mutable.Set.empty[String]

  val root: Part = choice(depth = 0)

  def groupNamed(name: String): Option[Int] = names.get(name)

  private def take(text: String): Boolean = source.startsWith(text, at) && {
    at += text.length
    true
  }

  private def take(token: scala.util.matching.Regex): Option[Match] =
    token.findPrefixMatchOf(source.substring(at)).map { found =>
      at += found.end
      found
    }

  private def choice(depth: Int): Part = {
    if (depth > MaxDepth) refuse(s"groups more than $MaxDepth deep")
    val options = mutable.Buffer(sequence(depth))
    while (take("|")) options += sequence(depth)
    if (options.size == 1) options.head else Choice(options.toSeq)
  }

  private def sequence(depth: Int): Part = {
    val parts = mutable.Buffer.empty[Part]
    while (at < source.length && source(at) != '|' && source(at) != ')') {
      val atoms = next(depth)
      parts ++= atoms.dropRight(1) ++ atoms.lastOption.map(quantified)
    }
    if (parts.size == 1) parts.head else Sequence(parts.toSeq)
  }

  /** One atom, but none for flags, and one for each character of a quotation. */
  private def next(depth: Int): Seq[Part] = source(at) match {
    case '(' => group(depth).toSeq
    case '[' => Seq(characterClass())
    case '*' | '+' | '?' | '{' => refuse("a quantifier that follows no character or group")
    case '\\' if source.startsWith("\\Q", at) =>
      val quoted = take(Quotation).getOrElse(refuse("\\Q without \\E")).group(1)
      quoted.codePoints.toArray.toSeq.map(literal)
    case '\\' => Seq(escape())
    case _ if take("^") => Seq(Assert(lineStart))
    case _ if take("$") => Seq(Assert(lineEnd(flags('m'))))
    case _ if take(".") => Seq(Chars(dot))
    case _ => Seq(nextLiteral())
  }

  private def quantified(atom: Part): Part = take(Quantifier).fold(atom) { found =>
    def count(digits: String) = digits.toIntOption.filter(_ <= MaxCount).getOrElse {
      refuse(s"a count above $MaxCount")
    }
    val (least, most) = found.subgroups match {
      case List("?", _, _, _) => (0, 1)
      case List("*", _, _, _) => (0, Unbounded)
      case List("+", _, _, _) => (1, Unbounded)
      case List(_, exactly, null, _) => (count(exactly), count(exactly))
      case List(_, least, "", _) => (count(least), Unbounded)
      case _ => (count(found.group(2)), count(found.group(3)))
    }
    val mode = Map("" -> Mode.Greedy, "?" -> Mode.Lazy, "+" -> Mode.Possessive)(found.group(4))
    Repeat(atom, least, most, mode)
  }

  private def group(depth: Int): Option[Part] = {
    val outer = flags
    def body() = {
      val part = choice(depth + 1)
      take(")")
      flags = outer
      part
    }
    def capture(name: Option[String]) = {
      groups += 1
      names ++= name.map(_ -> groups)
      Group(Some(groups), body())
    }
    take(Opening).getOrElse(refuse("an atomic group or an unknown flag")).matched match {
      case "(" => Some(capture(None))
      case named if named.last == '>' => Some(capture(Some(named.drop(3).init)))
      case look @ ("(?=" | "(?<=" | "(?!" | "(?<!") =>
        Some(Look(look.contains('<'), negated = look.last == '!', body()))
      case opening =>
        val (on, off) = opening.drop(2).init.span(_ != '-')
        flags = flags ++ on -- off
        flags.find("xcU".contains(_)).foreach(flag => refuse(s"the flag (?$flag)"))
        if (flags('i') && flags('u')) refuse("the flags (?iu)")
        Option.when(opening.last == ':')(body()).map {
          case chars: Chars => chars
          case part => Group(None, part)
        }
    }
  }

  /** A class ends at the first bracket that makes it whole. */
  private def characterClass(): Part = {
    val ends = (at + 2 until source.length).iterator.filter(source(_) == ']')
    val whole = ends.map(end => source.slice(at, end + 1)).find(isWellFormed)
    val text = whole.getOrElse(refuse("an unusual character class"))
    at += text.length
    chars(text)
  }

  private def escape(): Part = take(Escape).map(_.matched.tail) match {
    case Some("A") => Assert(Anchor.TextStart)
    case Some("z") => Assert(Anchor.TextEnd)
    case Some("Z") => Assert(lineEnd(ofAnyLine = false))
    case Some(side @ ("b" | "B")) =>
      Assert(Anchor.Boundary, negated = side == "B")
    case Some(code) if code.head == 'x' || code.head == 'u' =>
      literal(Integer.parseInt(code.tail.stripPrefix("{").stripSuffix("}"), 16))
    case Some(name) => chars(s"\\$name")
    case None =>
      at += 1
      if (at == source.length || source(at) < CharSet.Beyond && source(at).isLetterOrDigit) {
        refuse(s"the escape \\${source.slice(at, at + 1)}")
      }
      nextLiteral()
  }

  private def chars(text: String): Part = {
    val flagged = if (flags('i')) s"(?i)$text" else text
    if (CharSet.isWide(flagged)) wideClasses += flagged
    if (wideClasses.size > MaxWideClasses) refuse(s"more than $MaxWideClasses Unicode classes")
    Chars(CharSet.of(flagged))
  }

  private def nextLiteral(): Part = {
    val c = source.codePointAt(at)
    at += Character.charCount(c)
    literal(c)
  }

  private def literal(c: Int): Part = {
    if (Character.getType(c) == Character.SURROGATE) refuse("an escaped surrogate")
    Chars(CharSet.literal(c, flags('i')))
  }

  private def dot =
    if (flags('s')) CharSet.All else if (flags('d')) CharSet.NotLineFeed else CharSet.notTerminator

  private def lineStart =
    if (!flags('m')) Anchor.TextStart
    else if (flags('d')) Anchor.UnixLineStart
    else Anchor.LineStart

  private def lineEnd(ofAnyLine: Boolean) = (flags('d'), ofAnyLine) match {
    case (false, true) => Anchor.LineEnd
    case (false, false) => Anchor.LastLineEnd
    case (true, true) => Anchor.UnixLineEnd
    case (true, false) => Anchor.UnixLastLineEnd
  }
}

private[regex] object Parser {
  val MaxDepth = 50
  val MaxCount = 1000
  val MaxWideClasses = 32

  private val Quotation = """(?s)\\Q(.*?)\\E""".r
  private val Quantifier = """([?*+]|\{(\d+)(?:,(\d*))?\})([?+]?)""".r
  private val Opening = """\((?:\?(?:<?[=!]|<\p{Alnum}+>|[a-zU]*-?[a-zU]*[:)])|(?!\?))""".r
  private val Escape = ("""\\(?:[AzZbBdDsSwWhHvVtnrfae]|[pP](?:[A-Z]|\{[^\\}]+\})|c[A-Z]|""" +
    """0(?:[0-3][0-7]{2}|[0-7]{1,2})|x(?:\{\p{XDigit}+\}|\p{XDigit}{2})|u\p{XDigit}{4})""").r

  private def isWellFormed(pattern: String) = Try(Pattern.compile(pattern)).isSuccess

  def refuse(what: String): Nothing =
    throw Unsupported(s"a regular expression with $what is not supported")
}
