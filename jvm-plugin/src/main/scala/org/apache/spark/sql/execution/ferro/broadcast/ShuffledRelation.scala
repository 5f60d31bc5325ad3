package org.apache.spark.sql.execution.ferro.broadcast

import scala.concurrent.duration.Duration

import org.apache.spark.{Dependency, Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.execution.ferro.shuffle.{
  BroadcastCopies,
  Collect,
  FinishedShuffles,
  ExchangeMetrics,
  Shuffle,
  ShuffleReadRDD
}
import org.apache.spark.sql.types.DataType
import org.apache.spark.util.ThreadUtils

import io.ferro.runtime.{Feed, Relation, Slot}

/**
 * A broadcast that never visits the driver: a shuffle with one partition, which every
 * executor reads. If part of it is lost, Spark computes it again like any map output.
 */
private final class ShuffledRelation(shuffle: Shuffle, val rowCount: Long, val sizeInBytes: Long)
    extends Relation {

  private lazy val collected = Collect(shuffle.readAll)

  override def id: Long = BroadcastCopies.id(shuffle.dependency.shuffleId)
  override def slot: Slot = new ShuffledSlot(shuffle.readAll, shuffle.dependency.shuffleId)
  override def rows(types: Array[DataType]): Iterator[UnsafeRow] = Collect.rows(types, collected)
}

private object ShuffledRelation {

  /** What one writer may have to send, to all other executors together. */
  private val MostServedBytes = 1L << 30

  /** Runs the shuffle's map stage. If it has too few writers for its readers, all executors become writers. */
  def compute(shuffle: Shuffle, metrics: ExchangeMetrics): Relation = {
    val bytes = run(shuffle)
    val (executors, writers) =
      (SparkInternals.executors, shuffle.dependency.rdd.getNumPartitions)
    val isBurden = 4 * writers <= executors && bytes * executors > MostServedBytes * writers
    val served = if (isBurden) shuffle.spreadOver(executors) else shuffle
    if (served ne shuffle) run(served)
    FinishedShuffles.current.foreach(_.trackCopies(served.dependency.shuffleId))
    new ShuffledRelation(served, metrics.rows.value, metrics.bytes.value)
  }

  /** Gives the partition's size. */
  private def run(shuffle: Shuffle): Long = {
    val map = shuffle.dependency.rdd
    if (map.getNumPartitions == 0) 0L
    else {
      val stage = map.context.submitMapStage(shuffle.dependency)
      ThreadUtils.awaitReady(stage, Duration.Inf).value.get.get.bytesByPartitionId.sum
    }
  }
}

private final class ShuffledSlot(rows: ShuffleReadRDD, shuffleId: Int) extends Slot {
  private val everything = rows.partitions.head

  override def rdd: Option[RDD[_]] = None
  override def dependency: Option[Dependency[_]] = rows.dependencies.headOption

  override def open(partition: Partition, context: TaskContext): Feed = {
    BroadcastCopies.made(shuffleId)
    new Feed(rows.pieces(everything, context))
  }
}
