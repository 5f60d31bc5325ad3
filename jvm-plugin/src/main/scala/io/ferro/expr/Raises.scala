package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.{Expression, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.types.{BooleanType, DataType}

/** For the rows on which `child` is known to fail. Only Spark evaluates that, to raise its error. */
final case class Raises(child: Expression) extends UnaryExpression {
  override def dataType: DataType = BooleanType

  override protected def nullSafeEval(value: Any): Any = false

  override protected def doGenCode(context: CodegenContext, result: ExprCode): ExprCode =
    defineCodeGen(context, result, _ => "false")

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
