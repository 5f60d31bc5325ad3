package org.apache.spark.sql.execution.ferro.cache

import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.columnar.{DefaultCachedBatchSerializer, InMemoryRelation}

import io.ferro.lower.GpuRowToColumnar

/** From Spark 4.1 on, a serializer chooses the plan that fills a cache, at the call to `cache`. */
abstract class CacheInput extends DefaultCachedBatchSerializer {
  protected def wantsColumns(schema: Seq[Attribute]): Boolean

  override def supportsColumnarInput(schema: Seq[Attribute]): Boolean = wantsColumns(schema)

  /** The result always gives batches, so rows are only ever cached in Spark's form. */
  override def convertToColumnarPlanIfPossible(plan: SparkPlan): SparkPlan = {
    val stripped = super.convertToColumnarPlanIfPossible(plan)
    if (stripped.supportsColumnar) stripped else GpuRowToColumnar(plan)
  }
}

private object CacheInput {
  def isSparks(relation: InMemoryRelation): Boolean = !relation.cacheBuilder.supportsColumnarInput
}
