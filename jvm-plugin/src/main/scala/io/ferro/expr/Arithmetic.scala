package io.ferro.expr

import java.math.MathContext

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.ferro.shim.Shim.evalMode
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.expr.OnError.{raiseOrNull, raiseOrWrap}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.variant

/** Spark's own `dataType` gives each decimal result's precision and scale. */
object Arithmetic extends Family("Arithmetic") {
  private val HugeQuotient = "Not for decimals whose quotient could have more than 39 digits"

  rule[Add]("+, try_add")(binary("add"))
  rule[Subtract]("-, try_subtract")(binary("subtract"))
  rule[Multiply]("*, try_multiply")(binary("multiply"))
  rule[UnaryPositive]("positive")(_.child)
  rule[UnaryMinus]("negative")(e => negate(e.child, signOverflow(e, e.failOnError)))

  rule[Abs]("abs") { e =>
    val onError = signOverflow(e, e.failOnError)
    if (!roundsWhenNegated(e.dataType)) call("abs", e.dataType, onError)(e.child)
    else let(e.child)(x => caseWhen(compare("less", x, zero(x)) -> negate(x, onError))(x))
  }

  rule[Divide]("/, try_divide")(e => division("divide", e, e.dataType))
  rule[Remainder]("%, mod, try_mod", HugeQuotient)(e => integral("remainder", e, e.dataType))
  rule[Pmod]("pmod", HugeQuotient)(e => integral("pmod", e, e.dataType))

  rule[IntegralDivide]("div", HugeQuotient) { e =>
    val function = variant("quotient", "down")
    e.left.dataType match {
      case LongType => integral(function, e, LongType)
      // Even under ANSI, a quotient that fits a decimal is cut to its low 64 bits.
      case _: DecimalType =>
        convert(integral(function, e, DecimalType(38, 0)), LongType, OnError.Wrap)
      case _ => unsupportedTypes(e)
    }
  }

  rule[UnscaledValue]()(e => reinterpret(e.child, LongType))
  rule[MakeDecimal]()(e => reinterpret(e.child, e.dataType, raiseOrNull(!e.nullOnOverflow)))
  rule[CheckOverflow]()(e => convert(e.child, e.dataType, raiseOrNull(!e.nullOnOverflow)))

  rule[CheckOverflowInSum]() { e =>
    convert(total(e.child, e.nullOnOverflow), e.dataType, raiseOrNull(!e.nullOnOverflow))
  }

  // Spark's aggregation buffer turns a total that does not fit into null.
  rule[DecimalAddNoOverflowCheck]()(e => call("add", e.dataType, OnError.Null)(e.left, e.right))

  rule[DecimalDivideWithOverflowCheck]() { e =>
    call("divide", e.dataType, raiseOrNull(!e.nullOnOverflow))(
      e.right,
      total(e.left, e.nullOnOverflow))
  }

  /** A sum of at least one decimal, which is null only if it has overflowed. */
  private def total(sum: Node, nullOnOverflow: Boolean): Node =
    if (nullOnOverflow) sum else coalesce(sum, raise(sum.dataType))

  private def binary(function: String)(e: BinaryArithmetic): Node = {
    val onError = e.dataType match {
      case _ if evalMode(e) == EvalMode.TRY => OnError.Null
      case _: DecimalType => raiseOrNull(evalMode(e) == EvalMode.ANSI)
      case _: NumericType => raiseOrWrap(evalMode(e) == EvalMode.ANSI)
      case _: YearMonthIntervalType | _: DayTimeIntervalType => OnError.Raise
      case _ => unsupportedTypes(e)
    }
    call(function, e.dataType, onError)(e.left, e.right)
  }

  private def signOverflow(e: Expression, ansi: Boolean): OnError = e.dataType match {
    case _: DecimalType | _: YearMonthIntervalType | _: DayTimeIntervalType => OnError.Raise
    case _: NumericType => raiseOrWrap(ansi)
    case _ => unsupportedTypes(e)
  }

  /** Spark negates through Scala's `BigDecimal`, which keeps 34 digits. */
  private def roundsWhenNegated(dataType: DataType): Boolean = dataType match {
    case d: DecimalType =>
      Dialect.roundsNegation && d.precision > MathContext.DECIMAL128.getPrecision
    case _ => false
  }

  private def negate(x: Node, onError: OnError): Node = {
    val minusOne = if (x.dataType == FloatType || x.dataType == DoubleType) double(-1) else int(-1)
    val negated = call("multiply", x.dataType, onError)(x, minusOne)
    if (!roundsWhenNegated(x.dataType)) negated
    else primitive("keep_digits", x.dataType)(negated, int(MathContext.DECIMAL128.getPrecision))
  }

  private def zero(like: Node): Node = number(0, like.dataType)

  /** Without ANSI, a zero divisor gives null before the dividend has a chance to fail. */
  private def division(function: Message, e: BinaryArithmetic, result: DataType): Node = {
    val ansi = evalMode(e) == EvalMode.ANSI
    val divisor: Node =
      if (ansi) e.right else let(e.right)(x => caseWhen(equal(x, zero(x)) -> nullOf(x.dataType))(x))
    result match {
      case _: DecimalType => call(function, result, raiseOrNull(ansi))(divisor, e.left)
      case _: NumericType => call(function, result, raiseOrWrap(ansi))(divisor, e.left)
      case _ => unsupportedTypes(e)
    }
  }

  /** Java refuses some integral quotients of more than 39 digits, with an error of its own. */
  private def integral(function: Message, e: BinaryArithmetic, result: DataType): Node =
    (e.left.dataType, e.right.dataType) match {
      case (a: DecimalType, b: DecimalType) if a.precision - a.scale + b.scale > 39 =>
        throw Unsupported(s"the quotient of ${a.sql} and ${b.sql} could have more than 39 digits")
      case _ => division(function, e, result)
    }
}
