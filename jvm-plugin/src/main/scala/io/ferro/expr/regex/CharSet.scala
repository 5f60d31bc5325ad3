package io.ferro.expr.regex

import java.util.{Collections, LinkedHashMap, Map => JavaMap}
import java.util.regex.Pattern

import scala.collection.immutable.BitSet

import io.ferro.wire.CodePointTables

/** A set of code points, as the ascending points at which it starts and stops. */
private[regex] final case class CharSet(boundaries: IndexedSeq[Int]) {

  /** Its ASCII characters, and [[CharSet.Beyond]] if it has any other. */
  lazy val outline: BitSet = {
    val ascii = BitSet.empty ++ (0 until CharSet.Beyond).filter(c => hasAny(c, c + 1))
    if (hasAny(CharSet.Beyond, CharSet.End)) ascii + CharSet.Beyond else ascii
  }

  def hasAny(from: Int, until: Int): Boolean = rank(from) % 2 == 1 || changesIn(from, until)
  def hasAll(from: Int, until: Int): Boolean = rank(from) % 2 == 1 && !changesIn(from, until)

  private def changesIn(from: Int, until: Int) = rank(from) != rank(until - 1)
  private def rank(codePoint: Int) = boundaries.segmentLength(_ <= codePoint, 0)
}

/** The JVM is asked what a class holds, so its syntax and its Unicode version need no copy here. */
private[regex] object CharSet {
  val Beyond = 128
  val End: Int = Character.MAX_CODE_POINT + 1

  val Empty: CharSet = CharSet(Vector.empty)
  val All: CharSet = CharSet(Vector(0))
  val NotLineFeed: CharSet = where('\n' + 2)(_ != '\n')
  lazy val notTerminator: CharSet = ask(".", 0x202b)
  lazy val words: CharSet = where(End)(c => c == '_' || Character.isLetterOrDigit(c))
  lazy val marks: CharSet = where(End)(Character.getType(_) == Character.NON_SPACING_MARK)

  /** Without `(?u)`, only ASCII letters have another case. */
  def literal(c: Int, anyCase: Boolean): CharSet =
    if (anyCase && c < Beyond && Character.isLetter(c)) where(Beyond)(_.toChar.toLower == (c | 32))
    else CharSet(Vector(c, c + 1))

  /** Whether a class may tell characters beyond Latin-1 apart, so that each must be asked about. */
  def isWide(source: String): Boolean = Wide.findFirstIn(source).isDefined

  /** `source` is a pattern that matches one character. */
  def of(source: String): CharSet =
    if (isWide(source)) recent.computeIfAbsent(source, ask(_, End)) else ask(source, 0x101)

  private val Wide = """[^\x00-\x7f]|\\[pPNuhHvV]|\\x\{""".r
  private val MostRecent = 256

  private val recent = Collections.synchronizedMap(new LinkedHashMap[String, CharSet] {
    override def removeEldestEntry(eldest: JavaMap.Entry[String, CharSet]) = size > MostRecent
  })

  private def ask(source: String, until: Int): CharSet = {
    val text = new java.lang.StringBuilder
    val matcher = Pattern.compile(source).matcher(text)
    where(until) { c =>
      text.setLength(0)
      matcher.reset(text.appendCodePoint(c)).matches()
    }
  }

  /** The answer for the last code point before `until` holds for all after it. */
  private def where(until: Int)(test: Int => Boolean): CharSet =
    CharSet(CodePointTables.changes(until)(test).toIndexedSeq)
}
