package io.ferro.operators

import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction
import org.apache.spark.sql.execution.SparkPlan

/** The cache, `map_in_gpu` and `listagg` need Spark 4. */
object Features {
  def install(conf: SparkConf): Unit = ()

  def inject(extensions: SparkSessionExtensions): Unit = ()

  def operators: Seq[Operator[_ <: SparkPlan]] = Nil

  def dependsOnOrder(function: AggregateFunction): Boolean = false

  private[operators] def collected(in: Collections)
      : PartialFunction[AggregateFunction, Expression] =
    PartialFunction.empty
}
