package org.apache.spark.sql.execution.ferro.cache

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.columnar.{DefaultCachedBatchSerializer, InMemoryRelation}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.storage.StorageLevel

import io.ferro.lower.Table
import io.ferro.runtime.RowsToBatchesRDD

/** Before Spark 4.1, an adaptive plan gives a cache only rows, so its form is settled only as it is filled. */
abstract class CacheInput extends DefaultCachedBatchSerializer {
  protected def wantsColumns(schema: Seq[Attribute]): Boolean

  override def convertInternalRowToCachedBatch(
      rows: RDD[InternalRow],
      schema: Seq[Attribute],
      level: StorageLevel,
      conf: SQLConf): RDD[CachedBatch] =
    if (wantsColumns(schema)) {
      val batches = RowsToBatchesRDD.unlessFromBatches(rows, Table.types(schema))
      convertColumnarBatchToCachedBatch(batches, schema, level, conf)
    } else super.convertInternalRowToCachedBatch(rows, schema, level, conf)
}

private object CacheInput {
  def isSparks(relation: InMemoryRelation): Boolean = false
}
