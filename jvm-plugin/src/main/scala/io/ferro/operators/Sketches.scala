package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions.{Expression, IsNotNull, XxHash64}
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.HyperLogLogPlusPlusHelper._
import org.apache.spark.sql.types.LongType

import io.ferro.operators.AggregateFunctions.{givesResult, onlyIf}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{fromInt, record, struct}

/** `approx_count_distinct`, with Spark's own sketch and tables, and so with its estimate. */
private object Sketches {
  private val Seed = 42L

  /** Spark's buffer has a column for every ten of the 2^precision registers. */
  private val Precisions = 4 to 14

  /** The buffer or the result, from rows or else from the `merged` buffers. */
  def reduce(
      aggregate: AggregateExpression,
      function: HyperLogLogPlusPlus,
      merged: Option[Seq[Expression]],
      r: Reductions): Seq[Expression] = {
    val words = function.aggBufferAttributes.length
    val precision = Precisions
      .find(bits => (1 << bits) / REGISTERS_PER_WORD + 1 == words)
      .getOrElse(throw Unsupported("approx_count_distinct supports an error of 0.01 or more"))
    val inputs = merged.getOrElse {
      val hash = onlyIf(Some(IsNotNull(function.child)), XxHash64(Seq(function.child), Seed))
      Seq(onlyIf(aggregate.filter, hash))
    }
    val sketch = record(
      "sketch",
      "inputs" -> inputs.map(input => fromInt(r.positionOf(input))),
      "merges" -> merged.isDefined,
      "precision" -> precision,
      "estimator" -> Option.when(givesResult(aggregate))(estimator(precision))
    )
    r.add(sketch, Vector.fill(if (givesResult(aggregate)) 1 else words)(LongType), nullable = false)
  }

  private def estimator(precision: Int): Message = {
    val table = precision - Precisions.start
    def reals(values: Array[Double]): Message = Message.Items(values.toSeq.map(Message.Real))
    struct(
      "threshold" -> Message.Real(THRESHOLDS(table)),
      "raw_estimates" -> reals(RAW_ESTIMATE_DATA(table)),
      "biases" -> reals(BIAS_DATA(table)))
  }
}
