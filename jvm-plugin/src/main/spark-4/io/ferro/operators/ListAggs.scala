package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, ListAgg}
import org.apache.spark.sql.types.{BinaryType, DataType, IntegerType, StringType}

import io.ferro.operators.AggregateFunctions.{givesResult, onlyIf}
import io.ferro.wire.Unsupported

/** `listagg`, as a list that is collected, sorted and joined. */
private object ListAggs {

  def isOne(function: AggregateFunction): Boolean = function.isInstanceOf[ListAgg]

  def result(in: Collections): PartialFunction[AggregateFunction, Expression] = {
    case function: ListAgg => joined(function, in)
  }

  /** The buffer has the values or, if they are sorted by others, structs of a value and those. */
  private def joined(function: ListAgg, in: Collections): Expression = {
    val order = function.orderExpressions
    if (function.dataType == BinaryType) throw Unsupported("listagg of binary is not supported")
    if (order.exists(_.direction != order.head.direction))
      throw Unsupported("listagg in an order that both rises and falls is not supported")
    val element =
      if (!function.needSaveOrderValue) function.child
      else onlyIf(Some(IsNotNull(function.child)), unnamed(function.child +: order.map(_.child)))
    val elements = in.collect(element, distinct = false)
    if (!givesResult(in.aggregate)) elements
    else {
      val values =
        if (function.needSaveOrderValue) sortedValues(elements, element.dataType, order)
        else if (order.isEmpty) elements
        else SortArray(elements, Literal(order.head.direction == Ascending))
      val delimiter = Literal.create(Option(function.delimiter.eval()).getOrElse(""), StringType)
      onlyIf(Some(GreaterThan(Size(elements), Literal(0))), ArrayJoin(values, delimiter, None))
    }
  }

  private def unnamed(fields: Seq[Expression]) =
    CreateNamedStruct(fields.indices.flatMap(at => Seq(Literal(s"_$at"), fields(at))))

  /** The first fields of an array's structs, sorted stably by the others, all in one direction. */
  private def sortedValues(structs: Expression, of: DataType, order: Seq[SortOrder]): Expression = {
    val ascending = order.head.direction == Ascending
    val struct = NamedLambdaVariable("struct", of, nullable = false)
    val index = NamedLambdaVariable("index", IntegerType, nullable = false)
    val keys = order.zipWithIndex.flatMap { case (key, at) =>
      val field = GetStructField(struct, at + 1)
      val nullsAreLeast = ascending == (key.nullOrdering == NullsFirst)
      Seq(if (nullsAreLeast) IsNotNull(field) else IsNull(field), field)
    }
    val tieBreak = if (ascending) index else BitwiseNot(index)
    val ranked = unnamed(keys :+ tieBreak :+ GetStructField(struct, 0))
    val all = ArrayTransform(structs, LambdaFunction(ranked, Seq(struct, index)))
    val fields = ranked.dataType.fields
    val sorted = SortArray(all, Literal(ascending))
    GetArrayStructFields(sorted, fields.last, fields.length - 1, fields.length, containsNull = true)
  }
}
