package org.apache.spark.sql.execution.ferro

import scala.concurrent.duration.Duration

import org.apache.spark.{Dependency, Partition, TaskContext}
import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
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

  override def id: Long = ResidentRelation.idOf(shuffle.dependency.shuffleId)
  override def slot(broadcast: Broadcast[Relation]): Slot = new ResidentSlot(shuffle.readAll)
  override def rows(types: Array[DataType]): Iterator[UnsafeRow] = collected.rows(types)
}

private object ResidentRelation {

  /** Negative, unlike the id of a broadcast from the driver. */
  def idOf(shuffleId: Int): Long = -1L - shuffleId

  /** Runs the shuffle's map stage, and gives the form in which Spark's exchanges pass it on. */
  def compute(shuffle: Shuffle, metrics: ExchangeMetrics): Broadcast[Any] = {
    val map = shuffle.dependency.rdd
    if (map.getNumPartitions > 0) {
      val stage = map.context.submitMapStage(shuffle.dependency)
      ThreadUtils.awaitReady(stage, Duration.Inf).value.get.get
    }
    new OnlyOnDriver(new ResidentRelation(shuffle, metrics.rows.value, metrics.bytes.value))
  }

  /** Some of Spark's operators send the whole plan below them to their tasks, and so this too. */
  private final class OnlyOnDriver(@transient private val relation: ResidentRelation)
      extends Broadcast[Any](relation.id) {
    override protected def getValue(): Any = relation
    override protected def doUnpersist(blocking: Boolean): Unit = ()
    override protected def doDestroy(blocking: Boolean): Unit = ()
  }
}

private final class ResidentSlot(rows: ShuffleReadRDD) extends Slot {
  private val everything = rows.partitions.head

  override def rdd: Option[RDD[_]] = None
  override def dependency: Option[Dependency[_]] = rows.dependencies.headOption

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(rows.pieces(everything, context))
}
