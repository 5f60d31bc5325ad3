package io.ferro.operators

import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, ListAgg}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.ferro.CacheSerializer

import io.ferro.plan.CacheRules

/** Joins the cache, `map_in_gpu` and `listagg`, which need Spark 4, to the rest. */
object Features {
  def install(conf: SparkConf): Unit = CacheSerializer.install(conf)

  def inject(extensions: SparkSessionExtensions): Unit =
    extensions.injectColumnar(new CacheRules(_))

  def operators: Seq[Operator[_ <: SparkPlan]] = Seq(CachedScan, MapInGpu)

  def dependsOnOrder(function: AggregateFunction): Boolean = function.isInstanceOf[ListAgg]

  private[operators] def collected(in: Collections)
      : PartialFunction[AggregateFunction, Expression] = {
    case function: ListAgg => ListAggs.joined(function, in)
  }
}
