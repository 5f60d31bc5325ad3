package io.ferro.operators

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.types._

import io.ferro.expr.{OrderKey, ValueOfKey}
import io.ferro.plan.{Inputs, Table}
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.{fromInt, record}

/**
 * Collects the native reductions for one aggregate or one window frame. Each method gives the
 * column in which its result will be. A reduction that is asked for twice is computed once.
 */
private final class Reductions(inputs: Inputs) {
  private val results = mutable.LinkedHashMap.empty[Message, Seq[Attribute]]

  def messages: Seq[Message] = results.keys.toVector
  def columns: Seq[Attribute] = results.values.flatten.toVector

  /** The input column that has the expression's value. */
  def positionOf(input: Expression): Int = inputs.positionOf(input)

  /** Counts rows if there is no input. */
  def count(input: Option[Expression]): Attribute = {
    val position = input.map(value => fromInt(inputs.positionOf(value)))
    add(record("count", "input" -> position), Seq(LongType), nullable = false).head
  }

  /** `overflow` is `wrap`, `null` or `raise`. */
  def sum(input: Expression, result: DataType, overflow: String): Attribute =
    one("sum", input, result, "result" -> Types.translate(result), "overflow" -> overflow)

  def min(input: Expression): Expression = OrderKey.choosing(input)(x => one("min", x, x.dataType))
  def max(input: Expression): Expression = OrderKey.choosing(input)(x => one("max", x, x.dataType))

  /** The least or greatest `by`, and the value of the last row that has it. */
  def extreme(by: Expression, value: Expression, greatest: Boolean): Seq[Expression] = {
    def columns(key: Expression) = {
      val (keyAt, valueAt) = (positionOf(key), positionOf(value))
      val reduction = record("extreme", "by" -> keyAt, "input" -> valueAt, "greatest" -> greatest)
      add(reduction, Seq(key.dataType, value.dataType), nullable = true)
    }
    if (!Types.isNested(by.dataType)) columns(by)
    else {
      val found = columns(OrderKey(by, withValue = true))
      Seq(ValueOfKey(found.head, by.dataType), found.last)
    }
  }

  /** `operation` is `bit_or` or `bit_xor`. The input is a `BIGINT`. */
  def bits(operation: String, input: Expression): Attribute = one(operation, input, LongType)

  /** `end` is `first` or `last`. */
  def pick(end: String, input: Expression, ignoreNulls: Boolean): Attribute =
    one(end, input, input.dataType, "ignore_nulls" -> ignoreNulls)

  def moments(input: Expression): Seq[Attribute] =
    threeMoments(record("moments", "input" -> inputs.positionOf(input)))

  def mergeMoments(buffer: Seq[Expression]): Seq[Attribute] = {
    val fields = Seq("count", "mean", "m2").zip(buffer.map(b => fromInt(inputs.positionOf(b))))
    threeMoments(record("merge_moments", fields: _*))
  }

  /** The first `width` fields of the buffer of `kurtosis` or, for a pair, of `corr`. */
  def statistic(
      columns: Seq[Expression],
      merges: Boolean,
      paired: Boolean,
      width: Int): Seq[Attribute] = {
    val statistic = record(
      "statistic",
      "inputs" -> columns.map(column => fromInt(positionOf(column))),
      "merges" -> merges,
      "paired" -> paired,
      "width" -> width)
    add(statistic, Seq.fill(width)(DoubleType), nullable = false)
  }

  def bloomFilter(input: Expression, words: Long, hashes: Int, nullIfEmpty: Boolean): Attribute = {
    val shape = Seq[(String, Message)]("words" -> words, "hashes" -> hashes)
    one(
      "bloom_filter",
      input,
      BinaryType,
      shape :+ ("null_if_empty" -> Message.Bool(nullIfEmpty)): _*)
  }

  private def threeMoments(reduction: Message) =
    add(reduction, Seq.fill(3)(DoubleType), nullable = false)

  private def one(name: String, input: Expression, result: DataType, more: (String, Message)*) = {
    val fields = ("input" -> fromInt(inputs.positionOf(input))) +: more
    add(record(name, fields: _*), Seq(result), nullable = true).head
  }

  /** Any reduction, given the types of its columns. */
  def add(reduction: Message, types: Seq[DataType], nullable: Boolean): Seq[Attribute] =
    results.getOrElseUpdate(reduction, types.map(Table.newColumn(_, nullable)))
}
