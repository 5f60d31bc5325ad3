package io.ferro.operators

import org.apache.spark.sql.execution.columnar.{DefaultCachedBatchSerializer, InMemoryTableScanExec}
import org.apache.spark.sql.execution.ferro.CacheSerializer

import io.ferro.plan.{DryRun, Fusion, Table}
import io.ferro.wire.{Types, Unsupported}

/** The scan's predicates only skip batches. A filter above it tests the rows. */
private object CachedScan
    extends Operator[InMemoryTableScanExec]("Takes [cached columns](cache.md) by reference.") {

  override def lower(node: InMemoryTableScanExec, fusion: Fusion): Table = {
    val cached = node.relation.output
    cached.foreach(column => Types.translate(column.dataType))
    val serializer = node.relation.cacheBuilder.serializer
    val wouldBeOurs = DryRun.isOn && serializer.getClass == classOf[DefaultCachedBatchSerializer]
    if (!wouldBeOurs && !CacheSerializer.holdsColumns(node.relation))
      throw Unsupported("it was cached while Ferro was off, or by another cache serializer")
    fusion.batches(node.output)(CacheSerializer.read(node.baseCacheRDD(), cached, node.output))
  }
}
