package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.Literal.TrueLiteral
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.expr.Failures
import io.ferro.wire.Unsupported

/**
 * Composes Spark's aggregate functions from native reductions.
 *
 * Both `update` and `merge` give exactly Spark's buffer, as expressions over the reductions. So
 * either half of an aggregate can run on Spark, and Spark's own expression computes the result.
 * Where Spark has no such expression, the final half gives the result in place of the buffer.
 */
object AggregateFunctions {
  val support: Seq[(String, String)] = Seq(
    "`count`, `count_if`" -> "",
    "`sum`, `try_sum`" -> "Numbers. Only a total that overflows counts, not a running sum.",
    "`avg`, `try_avg`" -> "Numbers.",
    "`min`, `max`, `bool_and`, `bool_or`" -> "",
    "`min_by`, `max_by`" -> "Not of a value whose expression may raise an error.",
    "`first`, `last`, `any_value`" -> "With or without `IGNORE NULLS`. Only `last` of an expression that may raise an error.",
    "`bit_and`, `bit_or`, `bit_xor`" -> "",
    "`stddev_samp`, `stddev_pop`, `var_samp`, `var_pop`, `skewness`, `kurtosis`" -> "",
    "`covar_pop`, `covar_samp`, `corr`, `regr_count`, `regr_avgx`, `regr_avgy`, `regr_sxx`, " +
      "`regr_syy`, `regr_sxy`, `regr_slope`, `regr_intercept`, `regr_r2`" -> "",
    "`approx_count_distinct`" -> "Spark's own sketch and estimate, for an error of 0.01 or more.",
    "`collect_list`, `array_agg`" -> "",
    "`collect_set`" -> ("In the order of first appearance, which is not Spark's. Not of binary " +
      "values, nor of structs or arrays that hold floats."),
    "`listagg`, `string_agg`" -> "Strings. All keys of their order go in one direction.",
    "`percentile`, `median`, `percentile_cont`, `percentile_disc`" -> "Numbers.",
    "`percentile_approx`, `approx_percentile`" -> "Numbers, dates and timestamps, [within Spark's error](differences.md). Not beside a `DISTINCT` aggregate.",
    "`mode`" -> "Only as `mode(x, true)` or `WITHIN GROUP`. Not of floats or nested values.",
    "`PIVOT`" -> "Not on a float or binary column.",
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
          case many => Some(onlyIf(Some(many.map(IsNotNull).reduce[Expression](And)), TrueLiteral))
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
      case First(child, ignoreNulls) =>
        pick("first", unfailing(child), ignoreNulls, aggregate.filter, r)
      case Last(child, ignoreNulls) => pick("last", child, ignoreNulls, aggregate.filter, r)
      case by: MaxMinBy => extreme(by, taken(unfailing(by.valueExpr)), taken(by.orderingExpr), r)
      case bits: BitAggregate => Seq(bitwise(bits, taken(bits.child), r))
      case Variance(child) => r.moments(taken(child))

      case Statistic(variables, width) =>
        r.statistic(
          inTurn(variables).map(taken),
          merges = false,
          paired = variables.length == 2,
          width)

      case Regression(y, x) =>
        r.statistic(inTurn(Seq(x, y)).map(taken), merges = false, paired = true, width = 4) ++
          r.moments(taken(onlyIf(Some(IsNotNull(inTurn(Seq(x, y)).last)), x)))

      case pivot: PivotFirst =>
        pivotKeys(pivot).map { key =>
          val value = onlyIf(Some(EqualNullSafe(pivot.pivotColumn, key)), pivot.valueColumn)
          r.pick("last", taken(value), ignoreNulls = true)
        }

      case bloom: BloomFilterAggregate =>
        Seq(bloomFilter(bloom, taken(Cast(bloom.child, LongType)), aggregate, r))

      case _ => opaque(aggregate, None, r)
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
      case Variance(_) => r.moments(buffer: _*)
      case by: MaxMinBy => extreme(by, buffer(0), buffer(1), r)
      case bits: BitAggregate => Seq(bitwise(bits, buffer.head, r))

      case Statistic(variables, width) =>
        r.statistic(buffer, merges = true, paired = variables.length == 2, width)

      case Regression(_, _) =>
        r.statistic(buffer.take(4), merges = true, paired = true, width = 4) ++
          r.moments(buffer.drop(4): _*)

      case _: PivotFirst => buffer.map(r.pick("last", _, ignoreNulls = true))
      case bloom: BloomFilterAggregate => Seq(bloomFilter(bloom, buffer.head, aggregate, r))
      case _ => opaque(aggregate, Some(buffer), r)
    }
  }

  /** The functions whose buffer only native code reads, from rows or else from `merged` buffers. */
  private def opaque(
      aggregate: AggregateExpression,
      merged: Option[Seq[Expression]],
      r: Reductions): Seq[Expression] = {
    def collections = new Collections(aggregate, merged.map(_.head), r)
    aggregate.aggregateFunction match {
      case sketch: HyperLogLogPlusPlus => Sketches.reduce(aggregate, sketch, merged, r)
      case list: CollectList => Seq(collections.list(list))
      case set: CollectSet => Seq(collections.set(set))
      case percentile: PercentileBase => Seq(collections.percentile(percentile))
      case approximate: ApproximatePercentile =>
        Seq(Quantiles.reduce(aggregate, approximate, merged.map(_.head), r))
      case mode: Mode => Seq(collections.mode(mode))
      case other =>
        val results = ListAggs.result(collections).lift(other).map(Seq(_))
        results.getOrElse(
          throw Unsupported(s"aggregate function ${other.prettyName} is not supported"))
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
      case _: PivotFirst => CreateArray(buffer)
      case _ => buffer.head
    }

  private[operators] def dependsOnOrder(function: AggregateFunction): Boolean = function match {
    case _: First | _: Last | _: MaxMinBy | _: CollectList => true
    case _ => ListAggs.isOne(function)
  }

  private[operators] def givesResult(aggregate: AggregateExpression): Boolean =
    aggregate.mode == Final || aggregate.mode == Complete

  private object Variance {
    def unapply(function: AggregateFunction): Option[Expression] = function match {
      case _: StddevPop | _: StddevSamp | _: VariancePop | _: VarianceSamp | _: RegrReplacement =>
        function.children.headOption
      case _ => None
    }
  }

  /** Gives the variables, and the width of the buffer. */
  private object Statistic {
    def unapply(function: AggregateFunction): Option[(Seq[Expression], Int)] = function match {
      case _: Skewness | _: Kurtosis | _: CovPopulation | _: CovSample | _: RegrSXY | _: Corr |
          _: RegrR2 =>
        Some((function.children, function.aggBufferAttributes.length))
      case _ => None
    }
  }

  /** Gives y and x. The buffer is that of their covariance, and then that of the variance of x. */
  private object Regression {
    def unapply(function: AggregateFunction): Option[(Expression, Expression)] = function match {
      case RegrSlope(y, x) => Some((y, x))
      case RegrIntercept(y, x) => Some((y, x))
      case _ => None
    }
  }

  private def extreme(function: MaxMinBy, value: Expression, by: Expression, r: Reductions) =
    r.extreme(by, value, greatest = function.isInstanceOf[MaxBy]).reverse

  /**
   * Spark evaluates the value of `max_by` only in a row that takes the lead, and that of `first`
   * only until it has one. Ferro evaluates them in all rows.
   */
  private def unfailing(value: Expression): Expression =
    if (!Failures.mayFail(value)) value
    else throw Unsupported(s"${value.sql} may fail in a row that Spark would skip")

  /** Spark evaluates the second of a pair only where the first is not null. */
  private def inTurn(variables: Seq[Expression]): Seq[Expression] = variables match {
    case Seq(first, second) if Failures.mayFail(second) =>
      Seq(first, onlyIf(Some(IsNotNull(first)), second))
    case _ => variables
  }

  private def bitwise(function: BitAggregate, input: Expression, r: Reductions): Expression = {
    val wide = Cast(input, LongType)
    val bits = function match {
      case _: BitAndAgg => BitwiseNot(r.bits("bit_or", BitwiseNot(wide)))
      case _: BitOrAgg => r.bits("bit_or", wide)
      case _ => r.bits("bit_xor", wide)
    }
    Cast(bits, function.dataType)
  }

  /** Spark looks a row's key up in a Scala map, where floats and bytes are not equal as in SQL. */
  private def pivotKeys(pivot: PivotFirst): Seq[Literal] = {
    val keyType = pivot.pivotColumn.dataType
    if (keyType == BinaryType || Collections.hasFloats(keyType))
      throw Unsupported(s"a pivot on ${keyType.catalogString} is not supported")
    if (pivot.indexSize != pivot.pivotColumnValues.length)
      throw Unsupported("a pivot's values must be distinct")
    pivot.pivotColumnValues.map(Literal(_, keyType))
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
      aggregate: AggregateExpression,
      r: Reductions): Expression = {
    if (bloom.child.dataType.isInstanceOf[StringType])
      throw Unsupported("a bloom filter of strings is not supported")
    def capped(size: Expression, cap: Long) = size.eval().asInstanceOf[Number].longValue.min(cap)
    val conf = SQLConf.get
    val items = capped(bloom.second, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_ITEMS))
    val bits = capped(bloom.third, conf.getConf(SQLConf.RUNTIME_BLOOM_FILTER_MAX_NUM_BITS))
    val hashes = Math.round(bits.toDouble / items * Math.log(2)).toInt.max(1)
    r.bloomFilter(input, (bits + 63) / 64, hashes, givesResult(aggregate))
  }

  private def tracksEmptiness(sum: Sum) = sum.aggBufferAttributes.length == 2

  private def overflow(sum: Sum) =
    if (sum.dataType != LongType || tracksEmptiness(sum)) "null"
    else if (Shim.evalMode(sum) == EvalMode.ANSI) "raise"
    else "wrap"

  /** Native sums widen integers and decimals themselves. */
  private def summable(value: Expression, sumType: DataType) = {
    requireNumber(value)
    if (sumType == DoubleType && value.dataType != DoubleType) Cast(value, DoubleType) else value
  }

  private def requireNumber(value: Expression): Unit =
    if (!value.dataType.isInstanceOf[NumericType])
      throw Unsupported(s"a sum of ${value.dataType.catalogString} is not supported")

  private[operators] def onlyIf(guard: Option[Expression], value: Expression): Expression =
    guard.fold(value)(If(_, value, Literal(null, value.dataType)))

  private def isZero(count: Expression) = EqualTo(count, Literal(0L))

  private def zeroIf(condition: Expression, value: Expression) =
    If(condition, Literal.default(value.dataType), value)
}
