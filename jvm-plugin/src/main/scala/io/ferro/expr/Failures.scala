package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._

object Failures {

  /** False only for expressions that are known to raise no error, but for a value over 2 GiB. */
  def mayFail(e: Expression): Boolean = e.exists(!isTotal(_))

  private def isTotal(e: Expression) = e match {
    case cast: Cast => Cast.canUpCast(cast.child.dataType, cast.dataType) || isLenient(cast)
    case _: LeafExpression | _: Alias | _: TaggingExpression | _: NormalizeNaNAndZero => true
    case _: BinaryComparison | _: And | _: Or | _: Not | _: IsNull | _: IsNotNull => true
    case _: In | _: InSet | _: If | _: CaseWhen | _: Coalesce | _: Greatest | _: Least => true
    case _: GetStructField | _: Size | _: MapKeys | _: MapValues => true
    case _: CreateNamedStruct | _: CreateArray | _: HashExpression[_] | _: UnscaledValue => true
    case _: Upper | _: Lower | _: Length | _: Substring | _: Concat | _: ConcatWs => true
    case _: String2TrimExpression | _: StringPredicate | _: GetDateField | _: GetTimeField => true
    case _: BitwiseAnd | _: BitwiseOr | _: BitwiseXor | _: BitwiseNot | _: ShiftRight => true
    case _: Add | _: Subtract | _: Multiply if e.dataType == DoubleType => true
    case Pmod(_, Literal(divisor: Int, _), _) if divisor > 0 => true
    case arithmetic: BinaryArithmetic =>
      e.dataType.isInstanceOf[NumericType] && Shim.evalMode(arithmetic) == EvalMode.LEGACY
    case _ => false
  }

  private def isLenient(cast: Cast) = (cast.child.dataType, cast.dataType) match {
    case (_: NumericType, DoubleType) => true
    case (_: NumericType | _: StringType, _: NumericType) => cast.evalMode != EvalMode.ANSI
    case _ => false
  }
}
