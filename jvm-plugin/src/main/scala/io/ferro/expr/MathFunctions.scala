package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported
import io.ferro.wire.Message.record

object MathFunctions extends Family("Rounding and mathematics") {
  private val NearScale = "The scale is between -38 and 38, and drops at most 38 digits"
  private val LastBits = "The last bits may differ from Spark's"

  rule[Round]("round", NearScale)(e => rounded(e, "half_up", e.ansiEnabled))
  rule[BRound]("bround", NearScale)(e => rounded(e, "half_even", e.ansiEnabled))
  rule[RoundFloor]("floor", NearScale)(rounded(_, "floor", ansi = false))
  rule[RoundCeil]("ceil, ceiling", NearScale)(rounded(_, "ceiling", ansi = false))
  rule[Floor]()(whole("floor"))
  rule[Ceil]()(whole("ceiling"))

  rule[Rint]("rint")(direct("rint"))
  rule[Signum]("sign, signum")(direct("signum"))
  rule[Sqrt]("sqrt")(direct("sqrt"))
  rule[ToDegrees]("degrees")(e => times(e.child, Math.toDegrees(1)))
  rule[ToRadians]("radians")(e => times(e.child, Math.toRadians(1)))

  rule[Cbrt]("cbrt", LastBits)(direct("cbrt"))
  rule[Pow]("pow, power", LastBits)(direct("pow"))
  rule[Hypot]("hypot", LastBits)(direct("hypot"))
  rule[Exp]("exp", LastBits)(direct("exp"))
  rule[Expm1]("expm1", LastBits)(direct("expm1"))
  rule[Log]("ln", LastBits)(direct("log"))
  rule[Log10]("log10", LastBits)(direct("log10"))
  rule[Log1p]("log1p", LastBits)(direct("log1p"))
  rule[Log2]("log2", LastBits)(e => ratio(math("log", e.child), double(StrictMath.log(2))))
  rule[Logarithm]("log", LastBits)(direct("log_base"))
  rule[Sin]("sin", LastBits)(direct("sin"))
  rule[Cos]("cos", LastBits)(direct("cos"))
  rule[Tan]("tan", LastBits)(direct("tan"))
  rule[Csc]("csc", LastBits)(e => ratio(double(1), math("sin", e.child)))
  rule[Sec]("sec", LastBits)(e => ratio(double(1), math("cos", e.child)))
  rule[Cot]("cot", LastBits)(e => ratio(double(1), math("tan", e.child)))
  rule[Asin]("asin", LastBits)(direct("asin"))
  rule[Acos]("acos", LastBits)(direct("acos"))
  rule[Atan]("atan", LastBits)(direct("atan"))
  rule[Atan2]("atan2", LastBits)(direct("atan2"))
  rule[Sinh]("sinh", LastBits)(direct("sinh"))
  rule[Cosh]("cosh", LastBits)(direct("cosh"))
  rule[Tanh]("tanh", LastBits)(direct("tanh"))
  rule[Asinh]("asinh", LastBits)(direct("asinh"))
  rule[Acosh]("acosh", LastBits)(direct("acosh"))
  rule[Atanh]("atanh", LastBits)(direct("atanh"))

  rule[Bin]("bin")(e => primitive("in_binary", StringType)(e.child))

  rule[Conv]("conv") { e =>
    primitive("change_base", StringType)(children(e) :+ boolean(!e.ansiEnabled): _*)
  }

  rule[Factorial]("factorial") { e =>
    let(e.child) { n =>
      val known = (0 to 20).map(i => equal(n, int(i)) -> long(Factorial.factorial(i)))
      caseWhen(known: _*)(nullOf(LongType))
    }
  }

  rule[WidthBucket]("width_bucket") { e =>
    val numbers = children(e).take(3).map(convert(_, DoubleType))
    primitive("width_bucket", LongType)(numbers :+ translated(e.numBucket): _*)
  }

  private[expr] def math(function: String, args: Node*): Node =
    primitive(function, DoubleType)(args: _*)

  private def direct(function: String)(e: Expression): Node =
    if (e.children.forall(_.dataType == DoubleType)) math(function, children(e): _*)
    else unsupportedTypes(e)

  private def times(x: Node, factor: Double) = call("multiply", DoubleType)(x, double(factor))
  private def ratio(x: Node, divisor: Node) = call("divide", DoubleType, OnError.Wrap)(divisor, x)

  private def round(x: Node, rounding: String, scale: Int, to: DataType, onError: OnError): Node =
    call(record("round", "rounding" -> rounding, "scale" -> scale), to, onError)(withDigits(x): _*)

  private[expr] def whole(rounding: String)(e: UnaryExpression): Node = e.child.dataType match {
    case LongType | _: DecimalType => round(e.child, rounding, 0, e.dataType, OnError.Raise)
    case DoubleType => convert(math(rounding, e.child), LongType, OnError.Wrap)
    case _ => unsupportedTypes(e)
  }

  private def rounded(e: RoundBase, rounding: String, ansi: Boolean): Node =
    constant(e.right, s"the scale of ${e.prettyName}") match {
      case scale: Int =>
        val (dropped, onError) = e.left.dataType match {
          case d: DecimalType => (d.scale.toLong - scale, OnError.raiseOrNull(scale < 0))
          case _: NumericType => (scale.toLong.abs, OnError.raiseOrWrap(ansi))
          case _ => unsupportedTypes(e)
        }
        if (dropped > 38) throw Unsupported(s"${e.prettyName} to scale $scale is not supported")
        round(e.left, rounding, scale min 38, e.dataType, onError)
      case _ => nullOf(e.dataType)
    }
}
