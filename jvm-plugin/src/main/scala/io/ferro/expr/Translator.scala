package io.ferro.expr

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{
  And,
  Expression,
  Literal,
  Or,
  UserDefinedExpression
}
import org.apache.spark.sql.catalyst.expressions.objects.{Invoke, StaticInvoke}

import io.ferro.wire.Unsupported

/** Turns Catalyst expressions into the native library's. */
object Translator {
  val MaxDepth = 100
  val MaxSize = 20000

  /** Stays below `kMostRegisters` in `kernels/expr/program.h`, which leaves room for scratch. */
  val MaxRegisters = 60

  private val families: Seq[Family] = Seq(
    Basics,
    Predicates,
    Conditionals,
    Arithmetic,
    MathFunctions,
    Bits,
    Casts,
    Structs,
    Arrays,
    ArraySets,
    Maps,
    Lambdas,
    Dates,
    Timestamps,
    TimeFormats,
    Intervals,
    TextFunctions,
    WordFunctions,
    FormatStrings,
    RegexFunctions,
    JsonFunctions,
    CsvWriting,
    Urls,
    CodecFunctions
  ) ++ Dialect.families

  private val rules: Map[Class[_], Rule] =
    families.flatMap(_.rules).map(rule => rule.expression -> rule).toMap

  /** Gives an `Expr` that leaves no row to Spark, or throws [[Unsupported]]. */
  def translateWholly(bound: Expression): Node = {
    val result = translate(bound)
    if (result.leavesRows)
      throw Unsupported(s"${bound.prettyName} may leave a row to Spark, which cannot take it here")
    result
  }

  /** Whether there is a rule for `e` itself. That may still refuse its arguments. */
  def hasRule(e: Expression): Boolean = rules.contains(e.getClass)

  /** Gives an `Expr`, or throws [[Unsupported]]. Subqueries must already be literals. */
  def translate(bound: Expression): Node = {
    checkSize(bound)
    val result = node(bound)
    if (result.depth > MaxDepth) throw tooDeep
    if (result.registers > MaxRegisters) {
      throw Unsupported(s"an expression holds more than $MaxRegisters values at once")
    }
    result
  }

  private[expr] def node(e: Expression): Node = rules.get(e.getClass) match {
    case Some(rule) =>
      Dialect.check(e)
      rule.translate(e)
    case None if !e.deterministic =>
      throw Unsupported(s"expression ${e.prettyName} is not deterministic")
    case None if e.isInstanceOf[UserDefinedExpression] =>
      throw Unsupported(s"${e.asInstanceOf[UserDefinedExpression].name} is a user's function")
    case None => throw Unsupported(s"expression ${nameOf(e)} is not supported")
  }

  /** The translation of a static call, if a family knows its method. */
  private[expr] def invoked(e: StaticInvoke): Option[Node] =
    families.collect { case family: TextFamily => family.invoked(e) }.flatten.headOption

  /** Spark rewrites some functions to a call on an object, whose class still says which. */
  private[expr] def nameOf(e: Expression) = e match {
    case Invoke(Literal(target: AnyRef, _), _, _, _, _, _, _, _) => target.getClass.getSimpleName
    case _ => e.prettyName
  }

  private def tooDeep = Unsupported(s"an expression is nested more than $MaxDepth deep")

  /** Runs before anything recurses. A chain of ANDs, or of ORs, is one level. */
  private[expr] def checkSize(root: Expression): Unit = {
    val pending = mutable.Stack(root -> 1)
    var size = 0
    while (pending.nonEmpty) {
      val (e, depth) = pending.pop()
      size += 1
      if (depth > MaxDepth) throw tooDeep
      if (size > MaxSize) throw Unsupported(s"an expression has more than $MaxSize parts")
      e.children.foreach { child =>
        pending.push((e, child) match {
          case (_: And, _: And) | (_: Or, _: Or) => child -> depth
          case _ => child -> (depth + 1)
        })
      }
    }
  }

  /** How users write what the rules translate. */
  def names: Seq[String] = families.flatMap(_.rules).flatMap(_.sql)

  /** Markdown, with a third-level heading for each family. */
  def supportTable: String = {
    def code(name: String) = s"`${name.replace("|", "\\|")}`"
    val sections = families.map(_.title).distinct.map { title =>
      val shown = families.filter(_.title == title).flatMap(_.rules).filter(_.sql.nonEmpty)
      val rows = shown.map(_.limits).distinct.map { limits =>
        val names = shown.filter(_.limits == limits).flatMap(_.sql).distinct
        s"| ${names.map(code).mkString(", ")} | $limits |\n"
      }
      s"### $title\n\n| SQL | Limits |\n|---|---|\n${rows.mkString}"
    }
    val sizes = s"An expression may be $MaxDepth levels deep once translated, have $MaxSize " +
      s"parts, and hold $MaxRegisters values at once (a function holds all its arguments). A " +
      "chain of `AND` or `OR` and the branches of `CASE` are one level, and a long `IN` list " +
      "of constants is one part.\n"
    (sizes +: sections).mkString("\n")
  }
}
