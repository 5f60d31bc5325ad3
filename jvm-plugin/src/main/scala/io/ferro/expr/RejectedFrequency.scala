package io.ferro.expr

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Expression, Literal, UnaryExpression}
import org.apache.spark.sql.catalyst.expressions.aggregate.{Percentile, TypedImperativeAggregate}
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.types.{BooleanType, DataType}

/** Fails as Spark's `percentile` does on a row whose frequency, `child`, is negative. */
final case class RejectedFrequency(child: Expression) extends UnaryExpression with CodegenFallback {
  override def dataType: DataType = BooleanType

  override def eval(row: InternalRow): Any = {
    def update[T](function: TypedImperativeAggregate[T]) =
      function.update(function.createAggregationBuffer(), row)
    update(new Percentile(Literal(0), Literal(0.0), child))
    false
  }

  override protected def withNewChildInternal(newChild: Expression): Expression = copy(newChild)
}
