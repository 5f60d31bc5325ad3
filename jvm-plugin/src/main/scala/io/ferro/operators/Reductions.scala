package io.ferro.operators

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions.{Add, Attribute, EvalMode, Expression, If, Literal}
import org.apache.spark.sql.catalyst.trees.{CurrentOrigin, Origin}
import org.apache.spark.sql.types._

import io.ferro.expr.{OrderKey, ValueOfKey}
import io.ferro.lower.{Inputs, Table}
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
  def sum(input: Expression, result: DataType, overflow: String): Expression = {
    def sum(overflow: String) = record(
      "sum",
      "input" -> positionOf(input),
      "result" -> Types.translate(result),
      "overflow" -> overflow)
    if (overflow != "raise") add(sum(overflow), Seq(result), nullable = true).head
    else {
      val columns = add(sum("flag"), Seq(result, BooleanType), nullable = true)
      // Spark builds its sum in the planner, so the error quotes no part of the query.
      val failure =
        CurrentOrigin.withOrigin(Origin())(Add(Literal(Long.MaxValue), Literal(1L), EvalMode.ANSI))
      If(columns.last, failure, columns.head)
    }
  }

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

  /** The count, the mean and the sum of squared deviations: of a value, or of three such columns. */
  def moments(columns: Expression*): Seq[Attribute] = {
    val moments = record("moments", "inputs" -> columns.map(column => fromInt(positionOf(column))))
    add(moments, Seq.fill(3)(DoubleType), nullable = false)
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

  private def one(name: String, input: Expression, result: DataType, more: (String, Message)*) = {
    val fields = ("input" -> fromInt(inputs.positionOf(input))) +: more
    add(record(name, fields: _*), Seq(result), nullable = true).head
  }

  /** Any reduction, given the types of its columns. */
  def add(reduction: Message, types: Seq[DataType], nullable: Boolean): Seq[Attribute] =
    results.getOrElseUpdate(reduction, types.map(Table.newColumn(_, nullable)))
}
