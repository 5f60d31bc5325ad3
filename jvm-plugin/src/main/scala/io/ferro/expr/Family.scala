package io.ferro.expr

import scala.collection.mutable
import scala.language.implicitConversions
import scala.reflect.{ClassTag, classTag}

import org.apache.spark.sql.catalyst.expressions.{Expression, Literal}

import io.ferro.wire.Unsupported

/** How one class of Catalyst expression is translated, and what the support page says of it. */
final case class Rule(
    expression: Class[_],
    sql: Seq[String],
    limits: String,
    translate: Expression => Node)

/** A table of related rules, and a section of the support page. */
abstract class Family(val title: String) {
  private val table = mutable.ArrayBuffer.empty[Rule]

  final def rules: Seq[Rule] = table.toSeq

  /**
   * Adds the rule for exactly the class `E`. `translate` must throw [[Unsupported]] for whatever it
   * cannot match exactly.
   *
   * @param sql
   *   how users write it, with ", " between names; empty if only Spark's planner makes it
   * @param limits
   *   what falls back to Spark, for the support page
   */
  protected final def rule[E <: Expression: ClassTag](sql: String = "", limits: String = "")(
      translate: E => Node): Unit = {
    val names = sql.split(", ").toSeq.filter(_.nonEmpty)
    table += Rule(classTag[E].runtimeClass, names, limits, e => translate(e.asInstanceOf[E]))
  }

  /** Lets a rule pass a child where a [[Node]] is expected. */
  protected implicit final def translated(child: Expression): Node = Translator.node(child)

  protected final def children(e: Expression): Seq[Node] = e.children.map(Translator.node)

  protected final def unsupportedTypes(e: Expression): Nothing = throw Unsupported(
    s"${e.prettyName} of ${e.children.map(_.dataType.sql).mkString(" and ")} is not supported")

  /** The value, which may be null, of an argument that Ferro needs to know in advance. */
  protected final def constant(argument: Expression, what: String): Any = argument match {
    case Literal(value, _) => value
    case _ => throw Unsupported(s"$what must be a constant")
  }
}
