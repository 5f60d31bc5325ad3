package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction

/** Spark 3.5 has no `listagg`. */
private object ListAggs {
  def isOne(function: AggregateFunction): Boolean = false
  def result(in: Collections): PartialFunction[AggregateFunction, Expression] =
    PartialFunction.empty
}
