package io.ferro.cache

import org.apache.spark.SparkEnv
import org.apache.spark.sql.execution.CollectMetricsExec
import org.apache.spark.sql.execution.columnar.{DefaultCachedBatchSerializer, InMemoryTableScanExec}
import org.apache.spark.sql.execution.ferro.cache.CacheSerializer

import io.ferro.conf.Settings
import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.runtime.RowsToBatchesRDD
import io.ferro.wire.{Types, Unsupported}

/** The scan's predicates only skip batches. A filter above it tests the rows. */
private object CachedScan
    extends Operator[InMemoryTableScanExec]("Takes [cached columns](cache.md) by reference.") {

  override def lower(node: InMemoryTableScanExec, fusion: Fusion): Table = {
    val cached = node.relation.output
    cached.foreach(column => Types.translate(column.dataType))
    val serializer = node.relation.cacheBuilder.serializer
    val wouldBeOurs = Settings.DryRun(SparkEnv.get.conf) && serializer.getClass == classOf[
      DefaultCachedBatchSerializer]
    if (!wouldBeOurs && !CacheSerializer.mayHoldColumns(node.relation))
      throw Unsupported("it was cached while Ferro was off, or by another cache serializer")
    // Spark looks for its own scan to find what a cached plan has observed.
    if (fusion.isTrial && CollectMetricsExec.collect(node).nonEmpty)
      throw Unsupported("the cached plan has observed metrics")
    fusion.batches(node.output) {
      val batches = node.baseCacheRDD()
      if (CacheSerializer.holdsColumns(batches)) CacheSerializer.read(batches, cached, node.output)
      else new RowsToBatchesRDD(node.execute(), Table.types(node.output))
    }
  }
}
