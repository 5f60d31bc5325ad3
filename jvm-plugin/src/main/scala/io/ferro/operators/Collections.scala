package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types._

import io.ferro.expr.{Dialect, RejectedFrequency}
import io.ferro.operators.AggregateFunctions.{givesResult, onlyIf}
import io.ferro.operators.Collections._
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.{fromInt, record}

/**
 * The aggregate functions that keep a group's values. Native code reads and writes Spark's opaque
 * buffers. Each method gives the buffer or, if the aggregate's mode asks for that, the result.
 *
 * @param merged
 *   the buffers to merge, if the input is not rows
 */
private final class Collections(
    val aggregate: AggregateExpression,
    merged: Option[Expression],
    r: Reductions) {

  def list(function: CollectList): Expression = collect(function.child, distinct = false)

  def set(function: CollectSet): Expression = {
    val element = function.child.dataType
    if (element == BinaryType || Types.hasVariant(element) || (Types.isNested(element) && hasFloats(
        element)))
      throw Unsupported(s"a set of ${element.catalogString} is not supported")
    collect(function.child, distinct = true)
  }

  def mode(function: Mode): Expression = {
    val element = function.child.dataType
    // Spark counts the two zeros apart.
    if (Types.isNested(element) || hasFloats(element))
      throw Unsupported(s"the mode of ${element.catalogString} is not supported")
    val descending = Shim.prefersGreatest(function).getOrElse {
      throw Unsupported("a mode without an order breaks ties by Spark's own hash table")
    }
    val result = record("mode", "descending" -> descending)
    tally(function.child, None, result, Seq(element)).head
  }

  def percentile(function: PercentileBase): Expression = {
    val element = function.child.dataType
    if (!element.isInstanceOf[NumericType])
      throw Unsupported(s"a percentile of ${element.catalogString} is not supported")
    val fractions = function.percentageExpression.eval() match {
      case array: ArrayData => array.toDoubleArray().toSeq
      case one => Seq(one.asInstanceOf[Double])
    }
    if (fractions.isEmpty) throw Unsupported("a percentile needs a percentage")
    val (discrete, interpolates) = function match {
      case disc: PercentileDisc => (!disc.legacyCalculation, false)
      case _ => (false, true)
    }
    val result = record(
      "percentiles",
      "fractions" -> Message.Items(fractions.map(Message.Real)),
      "discrete" -> discrete,
      "descending" -> function.reverse)
    val (value, frequency) = weighted(function.child, function.frequencyExpression)
    val types = fractions.flatMap(_ => Seq(LongType, element, element))
    val columns = tally(value, frequency, result, types)
    if (!givesResult(aggregate)) columns.head
    else {
      val results = fractions.zip(columns.grouped(3).toSeq).map { case (fraction, found) =>
        if (interpolates) interpolated(fraction, found(0), found(1), found(2))
        else Cast(found(1), DoubleType)
      }
      if (function.dataType == DoubleType) results.head
      else onlyIf(Some(IsNotNull(columns(1))), CreateArray(results.map(KnownNotNull)))
    }
  }

  def collect(child: Expression, distinct: Boolean): Expression = {
    val asArray = givesResult(aggregate)
    val list = reduction("collect", child, "distinct" -> distinct, "as_array" -> asArray)
    val result = if (asArray) ArrayType(child.dataType, containsNull = false) else BinaryType
    r.add(list, Seq(result), nullable = false).head
  }

  private def tally(
      child: Expression,
      frequency: Option[Expression],
      result: Message,
      types: Seq[DataType]): Seq[Expression] = {
    val counts = frequency.filter(_ => merged.isEmpty).map(f => fromInt(r.positionOf(f)))
    def giving(result: Message) =
      reduction("tally", child, "frequency" -> counts, "result" -> result)
    if (givesResult(aggregate)) r.add(giving(result), types, nullable = true)
    else r.add(giving("buffer"), Seq(BinaryType), nullable = false)
  }

  private def reduction(name: String, child: Expression, more: (String, Message)*): Message = {
    val source = Seq[(String, Message)](
      "input" -> r.positionOf(merged.getOrElse(onlyIf(aggregate.filter, child))),
      "merges" -> merged.isDefined,
      "element" -> Types.translate(child.dataType))
    record(name, source ++ more: _*)
  }

  /** The value, null where it does not count, and how often it counts if not always once. */
  private def weighted(value: Expression, frequency: Expression) = frequency match {
    case Literal(1 | 1L, _) => (value, None)
    case _ =>
      val count = Cast(frequency, LongType)
      val isWrong = And(IsNotNull(value), LessThan(count, Literal(0L)))
      val counts = If(isWrong, RejectedFrequency(frequency), GreaterThan(count, Literal(0L)))
      (onlyIf(Some(counts), value), Some(onlyIf(aggregate.filter, count)))
  }

  private def interpolated(
      fraction: Double,
      total: Expression,
      lower: Expression,
      higher: Expression) = {
    def real(value: Expression) = Cast(value, DoubleType)
    val position = Multiply(real(Subtract(total, Literal(1L))), Literal(fraction))
    val (past, left) =
      (Subtract(position, real(Floor(position))), Subtract(real(Ceil(position)), position))
    val between =
      if (Dialect.weighsPercentiles) Add(Multiply(left, real(lower)), Multiply(past, real(higher)))
      else Add(real(lower), Multiply(past, Subtract(real(higher), real(lower))))
    If(EqualTo(lower, higher), real(lower), between)
  }
}

private object Collections {
  def hasFloats(dataType: DataType): Boolean =
    Types.parts(dataType).exists(part => part == FloatType || part == DoubleType)
}
