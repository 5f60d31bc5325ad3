package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.Literal.TrueLiteral
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.wire.Unsupported

/**
 * Composes Spark's aggregate functions from native reductions.
 *
 * Both `update` and `merge` give exactly Spark's buffer, as expressions over the reductions. So
 * either half of an aggregate can run on Spark, and Spark's own expression computes the result.
 */
object AggregateFunctions {
  val support: Seq[(String, String)] = Seq(
    "`count`, `count_if`" -> "",
    "`sum`, `try_sum`" -> "Numbers. Only a total that overflows counts, not a running sum.",
    "`avg`, `try_avg`" -> "Numbers.",
    "`min`, `max`, `bool_and`, `bool_or`" -> "",
    "`first`, `last`" -> "With or without `IGNORE NULLS`.",
    "`stddev_samp`, `stddev_pop`, `var_samp`, `var_pop`" -> "",
    "`bloom_filter_agg`" -> "Integers, without grouping keys: Spark's runtime filters."
  )

  /** The buffer after the input rows that pass the aggregate's filter. */
  private[operators] def update(aggregate: AggregateExpression, r: Reductions): Seq[Expression] = {
    def taken(value: Expression) = onlyIf(aggregate.filter, value)
    aggregate.aggregateFunction match {
      case Count(children) =>
        val counted = children.filter(_.nullable) match {
          case Seq() => aggregate.filter.map(_ => TrueLiteral)
          case Seq(one) => Some(one)
          case many => Some(onlyIf(Some(many.map[Expression](IsNotNull).reduce(And)), TrueLiteral))
        }
        Seq(r.count(counted.map(taken)))

      case sum: Sum =>
        val input = taken(summable(sum.child, sum.dataType))
        val total = r.sum(input, sum.dataType, overflow(sum))
        if (tracksEmptiness(sum)) {
          val isEmpty = isZero(r.count(Some(input)))
          Seq(zeroIf(isEmpty, total), isEmpty)
        } else Seq(total)

      case average: Average =>
        val input = taken(summable(average.child, average.sumDataType))
        val count = r.count(Some(input))
        Seq(zeroIf(isZero(count), r.sum(input, average.sumDataType, "null")), count)

      case Min(child) => Seq(r.min(taken(child)))
      case Max(child) => Seq(r.max(taken(child)))
      case First(child, ignoreNulls) => pick("first", child, ignoreNulls, aggregate.filter, r)
      case Last(child, ignoreNulls) => pick("last", child, ignoreNulls, aggregate.filter, r)
      case Variance(child) => r.moments(taken(child))

      case bloom: BloomFilterAggregate =>
        Seq(bloomFilter(bloom, taken(Cast(bloom.child, LongType)), aggregate.mode, r))

      case other => refuse(other)
    }
  }

  /** The buffer after merging input rows that are buffers. */
  private[operators] def merge(
      aggregate: AggregateExpression,
      buffer: Seq[Expression],
      r: Reductions): Seq[Expression] = {
    def mergeCounts(count: Expression) = Coalesce(Seq(r.sum(count, LongType, "wrap"), Literal(0L)))

    // A null among these sums is an overflow, which must outlast the merge.
    def mergeCheckedSums(sum: Expression) = {
      val overflowed = r.max(IsNull(sum))
      val total = r.sum(sum, sum.dataType, "null")
      zeroIf(IsNull(overflowed), If(overflowed, Literal(null, sum.dataType), total))
    }

    aggregate.aggregateFunction match {
      case _: Count => Seq(mergeCounts(buffer.head))

      case sum: Sum if tracksEmptiness(sum) =>
        requireNumber(sum.child)
        Seq(mergeCheckedSums(buffer.head), Coalesce(Seq(r.min(buffer(1)), TrueLiteral)))

      case sum: Sum =>
        requireNumber(sum.child)
        Seq(r.sum(buffer.head, sum.dataType, overflow(sum)))

      case average: Average =>
        requireNumber(average.child)
        val total =
          if (average.sumDataType != DoubleType) mergeCheckedSums(buffer.head)
          else Coalesce(Seq(r.sum(buffer.head, DoubleType, "null"), Literal(0.0)))
        Seq(total, mergeCounts(buffer(1)))

      case _: Min => Seq(r.min(buffer.head))
      case _: Max => Seq(r.max(buffer.head))
      case First(_, ignoreNulls) => pick("first", buffer.head, ignoreNulls, Some(buffer(1)), r)
      case Last(_, ignoreNulls) => pick("last", buffer.head, ignoreNulls, Some(buffer(1)), r)
      case Variance(_) => r.mergeMoments(buffer)
      case bloom: BloomFilterAggregate => Seq(bloomFilter(bloom, buffer.head, aggregate.mode, r))
      case other => refuse(other)
    }
  }

  /** The function's result, given its buffer. */
  private[operators] def evaluate(
      function: AggregateFunction,
      buffer: Seq[Expression]): Expression =
    function match {
      case declarative: DeclarativeAggregate =>
        val values = AttributeMap(declarative.aggBufferAttributes.zip(buffer))
        declarative.evaluateExpression.transformUp { case a: Attribute => values(a) }
      case _ => buffer.head
    }

  private[operators] def dependsOnOrder(function: AggregateFunction): Boolean =
    function.isInstanceOf[First] || function.isInstanceOf[Last]

  private object Variance {
    def unapply(function: AggregateFunction): Option[Expression] = function match {
      case _: StddevPop | _: StddevSamp | _: VariancePop | _: VarianceSamp =>
        function.children.headOption
      case _ => None
    }
  }

  /** The first or last value among the rows that pass `guard`, and whether there is one. */
  private def pick(
      end: String,
      value: Expression,
      ignoreNulls: Boolean,
      guard: Option[Expression],
      r: Reductions): Seq[Expression] =
    if (!ignoreNulls && guard.isEmpty)
      Seq(r.pick(end, value, ignoreNulls = false), Not(isZero(r.count(None))))
    else {
      val found = r.pick(end, onlyIf(guard, value), ignoreNulls = true)
      if (ignoreNulls) Seq(found, IsNotNull(found))
      else {
        // Null now means "skip this row", so whether the wanted row is null is picked separately.
        val wantedIsNull = r.pick(end, onlyIf(guard, IsNull(value)), ignoreNulls = true)
        Seq(If(wantedIsNull, Literal(null, value.dataType), found), IsNotNull(wantedIsNull))
      }
    }

  private def bloomFilter(
      bloom: BloomFilterAggregate,
      input: Expression,
      mode: AggregateMode,
      r: Reductions): Expression = {
    if (bloom.child.dataType.isInstanceOf[StringType])
      throw Unsupported("a bloom filter of strings is not supported")
    def capped(size: Expression, cap: Long) = size.eval().asInstanceOf[Number].longValue.min(cap)
    val conf = SQLConf.get
    val items = capped(bloom.second, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_ITEMS))
    val bits = capped(bloom.third, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS))
    val hashes = Math.round(bits.toDouble / items * Math.log(2)).toInt.max(1)
    r.bloomFilter(input, (bits + 63) / 64, hashes, mode == Final || mode == Complete)
  }

  private def tracksEmptiness(sum: Sum) = sum.aggBufferAttributes.length == 2

  private def overflow(sum: Sum) =
    if (sum.dataType != LongType || tracksEmptiness(sum)) "null"
    else if (sum.evalContext.evalMode == EvalMode.ANSI) "raise"
    else "wrap"

  /** Native sums widen integers and decimals themselves. */
  private def summable(value: Expression, sumType: DataType) = {
    requireNumber(value)
    if (sumType == DoubleType && value.dataType != DoubleType) Cast(value, DoubleType) else value
  }

  private def requireNumber(value: Expression): Unit =
    if (!value.dataType.isInstanceOf[NumericType])
      throw Unsupported(s"a sum of ${value.dataType.catalogString} is not supported")

  private def onlyIf(guard: Option[Expression], value: Expression) =
    guard.fold(value)(If(_, value, Literal(null, value.dataType)))

  private def isZero(count: Expression) = EqualTo(count, Literal(0L))

  private def zeroIf(condition: Expression, value: Expression) =
    If(condition, Literal.default(value.dataType), value)

  private def refuse(function: AggregateFunction) =
    throw Unsupported(s"aggregate function ${function.prettyName} is not supported")
}
