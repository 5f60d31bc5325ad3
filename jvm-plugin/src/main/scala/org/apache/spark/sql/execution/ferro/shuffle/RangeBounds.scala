package org.apache.spark.sql.execution.ferro.shuffle

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{BoundReference, InterpretedOrdering, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike
import org.apache.spark.sql.types.DoubleType

import io.ferro.lower.{Fusion, Table}
import io.ferro.runtime.NativeRDD

/** Where a range partitioning cuts its keys. */
private object RangeBounds {

  /** The most rows that the driver sorts, if each task has one batch. */
  private val MaxSample = 100000L

  /** Runs a job. */
  def of(
      exchange: ShuffleExchangeLike,
      range: RangePartitioning,
      input: NativeRDD): Seq[InternalRow] =
    chooseBounds(sample(exchange, range, input), range)

  /** Rows of keys, each followed by the number of rows that it stands for. */
  private def sample(exchange: ShuffleExchangeLike, range: RangePartitioning, input: NativeRDD) = {
    val wanted = exchange.conf.rangeExchangeSampleSizePerPartition.toLong * range.numPartitions
    val perBatch = wanted.min(MaxSample) / input.getNumPartitions.max(1) + 1
    val rdd = Fusion.run(input.context, largeTasks = true) { fusion =>
      val keys = fusion.batches(exchange.output)(input).project(range.ordering.map(_.child))
      keys.followedBy("sample", "rows" -> perBatch).named(
        keys.columns :+ Table.newColumn(DoubleType))
    }
    Collect.rows(rdd.types, Collect(rdd)).map[InternalRow](_.copy()).toVector
  }

  /** Distinct keys that cut the sample into parts of about equal weight. */
  private def chooseBounds(sample: Seq[InternalRow], range: RangePartitioning): Seq[InternalRow] = {
    val order = new InterpretedOrdering(range.ordering.zipWithIndex.map { case (key, i) =>
      SortOrder(
        BoundReference(i, key.dataType, nullable = true),
        key.direction,
        key.nullOrdering,
        Nil)
    })
    def weight(row: InternalRow) = row.getDouble(range.ordering.length)
    val share = sample.map(weight).sum / range.numPartitions
    val bounds = ArrayBuffer.empty[InternalRow]
    var seen = 0.0
    for (row <- sample.sorted(order) if bounds.length < range.numPartitions - 1) {
      seen += weight(row)
      if (seen >= share * (bounds.length + 1) && bounds.lastOption.forall(order.lt(_, row)))
        bounds += row
    }
    bounds.toSeq
  }
}
