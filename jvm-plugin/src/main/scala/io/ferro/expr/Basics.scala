package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Message.variant

/** Leaves, and the wrappers that Spark's planner adds. */
object Basics extends Family("Columns and constants") {
  rule[BoundReference]()(e => Node(variant("column", e.ordinal), e.dataType))
  rule[Literal]("NULL, constants")(e => literal(e.value, e.dataType))
  rule[Alias]("AS")(_.child)
  rule[KnownNotNull]()(_.child)
  rule[KnownNullable]()(_.child)
  rule[KnownFloatingPointNormalized]()(_.child)
  rule[DynamicPruningExpression]()(_.child)

  rule[NormalizeNaNAndZero]() { e =>
    val nan = literal(Double.NaN, e.dataType)
    // Adding zero turns -0.0 into 0.0.
    let(e.child)(x => caseWhen(equal(x, nan) -> nan)(call("add", e.dataType)(x, double(0))))
  }

  rule[PreciseTimestampConversion]() { e =>
    val micros = Set[DataType](LongType, TimestampType, TimestampNTZType)
    if (micros(e.fromType) && micros(e.toType)) reinterpret(e.child, e.toType)
    else unsupportedTypes(e)
  }
}
