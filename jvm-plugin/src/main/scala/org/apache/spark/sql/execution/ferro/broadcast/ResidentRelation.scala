package org.apache.spark.sql.execution.ferro.broadcast

import scala.concurrent.duration.Duration

import org.apache.spark.{Dependency, Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.shuffle.{
  Collect,
  ExchangeMetrics,
  ResidentOutput,
  Shuffle,
  ShuffleReadRDD
}
import org.apache.spark.sql.types.DataType
import org.apache.spark.util.ThreadUtils

import io.ferro.runtime.{Feed, Relation, Slot}

/**
 * A broadcast that never visits the driver: a resident shuffle with one partition, which every
 * executor reads. If part of it is lost, Spark computes it again like any map output.
 */
private final class ResidentRelation(shuffle: Shuffle, val rowCount: Long, val sizeInBytes: Long)
    extends Relation {

  private lazy val collected = Collect(shuffle.readAll)

  override def id: Long = ResidentOutput.broadcastId(shuffle.dependency.shuffleId)
  override def slot: Slot = new ResidentSlot(shuffle.readAll)
  override def rows(types: Array[DataType]): Iterator[UnsafeRow] = Collect.rows(types, collected)
}

private object ResidentRelation {

  /** Runs the shuffle's map stage. */
  def compute(shuffle: Shuffle, metrics: ExchangeMetrics): Relation = {
    val map = shuffle.dependency.rdd
    if (map.getNumPartitions > 0) {
      val stage = map.context.submitMapStage(shuffle.dependency)
      ThreadUtils.awaitReady(stage, Duration.Inf).value.get.get
    }
    new ResidentRelation(shuffle, metrics.rows.value, metrics.bytes.value)
  }
}

private final class ResidentSlot(rows: ShuffleReadRDD) extends Slot {
  private val everything = rows.partitions.head

  override def rdd: Option[RDD[_]] = None
  override def dependency: Option[Dependency[_]] = rows.dependencies.headOption

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(rows.pieces(everything, context))
}
