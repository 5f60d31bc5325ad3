package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.types._

import io.ferro.operators.AggregateFunctions.{givesResult, onlyIf}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.record

/** `percentile_approx`, within Spark's error and with Spark's buffer. As there, values count as doubles. */
private object Quantiles {

  /** The buffer or the result, from rows or else from the `merged` buffers. */
  def reduce(
      aggregate: AggregateExpression,
      function: ApproximatePercentile,
      merged: Option[Expression],
      r: Reductions): Expression = {
    if (aggregate.mode == PartialMerge)
      throw Unsupported("percentile_approx beside a DISTINCT aggregate is not supported")
    val error = 1.0 / function.accuracyExpression.eval().asInstanceOf[Number].longValue
    val fractions = (function.percentageExpression.eval() match {
      case array: ArrayData => array.toDoubleArray().toSeq
      case one => Seq(one.asInstanceOf[Double])
    }).map(it => if (it <= error) 0.0 else if (it >= 1 - error) 1.0 else it)
    if (fractions.isEmpty) throw Unsupported("a percentile needs a percentage")

    val (toNumber, ofDouble) = conversions(function.child.dataType)
    val values = onlyIf(aggregate.filter, cast(toNumber(function.child), DoubleType))
    val reduction = record(
      "quantiles",
      "input" -> r.positionOf(merged.getOrElse(values)),
      "merges" -> merged.isDefined,
      "error" -> Message.Real(error),
      "fractions" -> Option.when[Message](givesResult(aggregate))(
        Message.Items(fractions.map(Message.Real)))
    )
    if (!givesResult(aggregate)) r.add(reduction, Seq(BinaryType), nullable = false).head
    else {
      val columns = r.add(reduction, fractions.map(_ => DoubleType), nullable = true)
      if (!function.dataType.isInstanceOf[ArrayType]) ofDouble(columns.head)
      else onlyIf(
        Some(IsNotNull(columns.head)),
        CreateArray(columns.map(it => KnownNotNull(ofDouble(it)))))
    }
  }

  private def conversions(of: DataType): (Expression => Expression, Expression => Expression) =
    of match {
      case _: NumericType => (identity, cast(_, of))
      case DateType => (UnixDate(_), it => DateFromUnixDate(cast(it, IntegerType)))
      case TimestampType | TimestampNTZType =>
        (
          PreciseTimestampConversion(_, of, LongType),
          it => PreciseTimestampConversion(cast(it, LongType), LongType, of))
      case _ => throw Unsupported(s"percentile_approx of ${of.catalogString} is not supported")
    }

  private def cast(value: Expression, to: DataType) =
    if (value.dataType == to) value else Cast(value, to, None, EvalMode.LEGACY)
}
