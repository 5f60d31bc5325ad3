package io.ferro.expr

import scala.util.DynamicVariable

import org.apache.spark.sql.types._

import io.ferro.wire.{CodePointTables, Message, Types, Unsupported}
import io.ferro.wire.Message.{record, struct, variant}

/**
 * A translated expression: `Expr` in `native/plan/src/expr.rs`, which documents each operation.
 *
 * @param registers
 *   the most values that the interpreter holds at once to evaluate it
 * @param leaves
 *   whether its own function may leave a row to Spark
 */
final class Node private (
    op: Message,
    args: Seq[Node],
    val dataType: DataType,
    val registers: Int,
    private val isVariable: Boolean = false,
    leaves: Boolean = false) {
  val leavesRows: Boolean = leaves || args.exists(_.leavesRows)
  val depth: Int = 1 + args.foldLeft(0)(_ max _.depth)
  val message: Message =
    struct("op" -> op, "args" -> args.map(_.message), "data_type" -> Types.translate(dataType))

  /** The same bytes or bits, as another type that is stored alike. */
  def as(other: DataType): Node = new Node(op, args, other, registers, isVariable, leaves)

  /** For a primitive whose entry in the table says `Leaves`. */
  def leaving: Node = new Node(op, args, dataType, registers, leaves = true)
}

/** What becomes of a row for which a function has no result. */
sealed abstract class OnError(val name: String)

object OnError {
  case object Raise extends OnError("raise")
  case object Null extends OnError("null")

  /** What Java's operators do: integers wrap around, and floats divide by zero. */
  case object Wrap extends OnError("wrap")

  def raiseOrNull(raise: Boolean): OnError = if (raise) Raise else Null
  def raiseOrWrap(raise: Boolean): OnError = if (raise) Raise else Wrap
}

object Node {

  /** How many variables are in scope where a node is being built. */
  private val variables = new DynamicVariable(0)

  /** An operation that holds all its arguments at once. */
  def apply(op: Message, dataType: DataType, args: Node*): Node = {
    val registers = args.iterator.zipWithIndex.map { case (arg, held) => held + arg.registers }
    new Node(op, args, dataType, registers.foldLeft(1)(_ max _))
  }

  /** An operation that takes its arguments one by one, and keeps `held` values in between. */
  private def sequential(op: Message, dataType: DataType, held: Int, args: Seq[Node]): Node =
    new Node(op, args, dataType, held + args.foldLeft(1)(_ max _.registers))

  /** `value` is in Catalyst's internal form. */
  def literal(value: Any, dataType: DataType): Node =
    Node(variant("literal", Types.scalar(value, dataType)), dataType)

  def nullOf(dataType: DataType): Node = literal(null, dataType)
  def boolean(value: Boolean): Node = literal(value, BooleanType)
  def int(value: Int): Node = literal(value, IntegerType)
  def long(value: Long): Node = literal(value, LongType)
  def double(value: Double): Node = literal(value, DoubleType)
  def bytes(value: Array[Byte]): Node = literal(value, BinaryType)

  /** A small whole number in any numeric type. */
  def number(value: Int, dataType: DataType): Node = dataType match {
    case FloatType | DoubleType => literal(value.toDouble, dataType)
    case _: DecimalType => literal(Decimal(value), dataType)
    case _ => literal(value, dataType)
  }

  /** A `Function`. */
  def call(function: Message, dataType: DataType, onError: OnError = OnError.Raise)(
      args: Node*): Node =
    ofFlat(record("call", "function" -> function, "on_error" -> onError.name), dataType, args)

  /** An entry of `native/plan/src/primitives.rs`, by its name in snake case. */
  def primitive(function: String, dataType: DataType, onError: OnError = OnError.Raise)(
      args: Node*): Node =
    ofFlat(record("primitive", "function" -> function, "on_error" -> onError.name), dataType, args)

  /** A function of bytes would otherwise take a nested value for text. */
  private def ofFlat(op: Message, dataType: DataType, args: Seq[Node]): Node = {
    args.map(_.dataType).find(Types.isNested).foreach { nested =>
      throw Unsupported(s"an argument of type ${nested.catalogString} is not supported")
    }
    Node(op, dataType, args: _*)
  }

  /** Evaluates `value` once. */
  def let(value: Node)(body: Node => Node): Node = letAll(Seq(value))(bound => body(bound.head))

  def let(first: Node, second: Node)(body: (Node, Node) => Node): Node =
    letAll(Seq(first, second))(bound => body(bound.head, bound.last))

  def letAll(values: Seq[Node])(body: Seq[Node] => Node): Node =
    if (values.forall(_.isVariable)) body(values)
    else {
      val result = withVariables(values.map(_.dataType))(body)
      Node(variant("let", variables.value), result.dataType, values :+ result: _*)
    }

  /** Like `let`, but gives null at the first value that is, as most of Spark's functions do. */
  def unlessAnyNull(values: Seq[Node])(body: Seq[Node] => Node): Node =
    if (values.isEmpty) body(Nil)
    else unlessNull(values.head)(x => unlessAnyNull(values.tail)(rest => body(x +: rest)))

  def unlessNull(value: Node)(body: Node => Node): Node = let(value) { x =>
    val result = body(x)
    caseWhen(isNull(x) -> nullOf(result.dataType))(result)
  }

  def unlessNull(a: Node, b: Node)(body: (Node, Node) => Node): Node =
    unlessNull(a)(x => unlessNull(b)(body(x, _)))

  def unlessNull(a: Node, b: Node, c: Node)(body: (Node, Node, Node) => Node): Node =
    unlessNull(a)(x => unlessNull(b, c)(body(x, _, _)))

  /** Takes `count` steps from `first`. Each gets its index and the value so far. */
  def loop(first: Node, count: Node)(step: (Node, Node) => Node): Node = {
    val next = withVariables(Seq(IntegerType, first.dataType))(bound => step(bound(0), bound(1)))
    val registers = first.registers.max(1 + count.registers).max(3 + next.registers)
    new Node(variant("loop", variables.value), Seq(first, count, next), next.dataType, registers)
  }

  private def withVariables(types: Seq[DataType])(body: Seq[Node] => Node): Node = {
    val bound = types.zipWithIndex.map { case (dataType, i) =>
      new Node(variant("variable", variables.value + i), Nil, dataType, 1, isVariable = true)
    }
    variables.withValue(variables.value + types.length)(body(bound))
  }

  def and(args: Node*): Node = sequential("and", BooleanType, 1, args)
  def or(args: Node*): Node = sequential("or", BooleanType, 1, args)
  def not(arg: Node): Node = call("not", BooleanType)(arg)
  def isNull(arg: Node): Node = Node("is_null", BooleanType, arg)
  def equal(left: Node, right: Node): Node = compare("equal", left, right)

  def compare(comparison: String, left: Node, right: Node): Node = {
    commonType(Seq(left, right))
    def key(value: Node) =
      if (comparison == "equal") NestedOrder.equalityKey(value) else NestedOrder.orderKey(value)
    call(variant("compare", comparison), BooleanType)(key(left), key(right))
  }

  def caseWhen(branches: (Node, Node)*)(otherwise: Node): Node = {
    val args = branches.flatMap { case (condition, value) => Seq(condition, value) }
    sequential("case", commonType(otherwise +: branches.map(_._2)), 0, args :+ otherwise)
  }

  def coalesce(args: Node*): Node = sequential("coalesce", commonType(args), 0, args)

  def fold(function: String, dataType: DataType, args: Seq[Node]): Node =
    if (args.exists(arg => Types.isNested(arg.dataType))) NestedOrder.fold(function, dataType, args)
    else sequential(variant("fold", function), dataType, 1, args)

  def raise(dataType: DataType): Node = Node("raise", dataType)

  /** Makes the row *odd*: Spark then evaluates all of the operator's expressions on it. */
  def leaveToSpark(dataType: DataType): Node = {
    val types = Seq(Types.translate(dataType))
    val op =
      record("primitive", "function" -> "leave_to_spark", "on_error" -> "raise", "types" -> types)
    Node(op, dataType).leaving
  }

  /** The same number in another type. Dates, timestamps and intervals count as integers. */
  def convert(arg: Node, to: DataType, onError: OnError = OnError.Raise): Node = to match {
    case _: DecimalType => call("convert", to, onError)(withDigits(arg): _*)
    case _ => call("convert", to, onError)(arg)
  }

  /** The arguments of a function that takes a float for the digits that Java prints for it. */
  def withDigits(arg: Node): Seq[Node] =
    if (arg.dataType == FloatType || arg.dataType == DoubleType) Seq(arg, int(ThisJava.digits))
    else Seq(arg)

  /** What `parse_decimal` takes after the text. */
  def decimalShape(of: DecimalType): Seq[Node] =
    Seq(
      bytes(CodePointTables.zeros),
      int(of.precision),
      int(of.scale),
      boolean(ThisJava.takesAnyExponent))

  /** The same integer, or unscaled decimal, read as another type. */
  def reinterpret(arg: Node, as: DataType, onError: OnError = OnError.Raise): Node =
    call("reinterpret", as, onError)(arg)

  /** `arg / divisor` for an integer `arg`, rounded to an integer. */
  def quotient(arg: Node, divisor: Long, rounding: String, to: DataType): Node =
    call(variant("quotient", rounding), to)(long(divisor), arg)

  /** The one type of values that meet. Spark's analyzer has made them agree. */
  def commonType(args: Seq[Node]): DataType = {
    val dataType = args.head.dataType
    args.map(_.dataType).find(Types.translate(_) != Types.translate(dataType)).foreach { other =>
      throw Unsupported(s"mixing ${dataType.sql} and ${other.sql} is not supported")
    }
    dataType
  }
}
