package io.ferro.expr

import scala.collection.mutable
import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.expressions.{Expression, RuntimeReplaceable}
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

/** A family of text functions, many of which Spark's optimizer turns into calls of its methods. */
abstract class TextFamily(title: String) extends Family(title) {
  private val methods = mutable.Map.empty[(Class[_], String), StaticInvoke => Node]

  /** The translation of a static call, if it is to a method of this family. */
  private[expr] final def invoked(e: StaticInvoke): Option[Node] =
    methods.get((e.staticObject, e.functionName)).map(_(e))

  protected final def method(owner: Class[_], name: String)(translate: StaticInvoke => Node): Unit =
    methods((owner, name)) = translate

  /** Adds the rule for a function that stands for other expressions. */
  protected final def replaced[E <: RuntimeReplaceable: ClassTag](
      sql: String,
      limits: String = ""): Unit = rule[E](sql, limits)(e => translated(e.replacement))

  /** A function that takes the same arguments as Spark's. */
  protected final def direct(function: String)(e: Expression): Node =
    primitive(function, e.dataType)(children(e): _*)

  /** The text with its bad bytes replaced, for what Spark does on a `java.lang.String`. */
  protected final def javaString(value: Node): Node =
    primitive("to_java_string", value.dataType)(value)

  /** The value of an argument that must be a constant, and not null. */
  protected final def known[T](argument: Expression, what: String): T =
    Option(constant(argument, what))
      .getOrElse(throw Unsupported(s"$what must not be null"))
      .asInstanceOf[T]
}
