package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{ShuffleDependency, TaskContext}
import org.apache.spark.executor.TempShuffleReadMetrics
import org.apache.spark.shuffle.{BaseShuffleHandle, ShuffleReader, ShuffleWriteProcessor}
import org.apache.spark.sql.execution.metric.SQLMetric

/** How a shuffle's rows get from its map tasks to its reducers. Each task has a copy. */
private trait Transport extends Serializable {

  /** On the driver, once Spark knows of the shuffle. */
  def register(shuffle: Transport.Dependency, size: Option[SQLMetric]): Unit = ()

  /** What a map task gives `writer`. */
  def records(output: MapOutput): Iterator[(Int, AnyRef)]

  def writer: ShuffleWriteProcessor

  /** Only a reader that takes its rows `toDevice` can copy them from a neighbour's. */
  def read(
      shuffle: Transport.Dependency,
      blocks: Blocks,
      toDevice: Boolean,
      task: TaskContext): Arrival
}

private object Transport {
  type Dependency = ShuffleDependency[Int, AnyRef, AnyRef]

  def current: Transport = if (ResidentOutput.isOn) new ResidentTransport else new FileTransport

  def handle(shuffle: Dependency): BaseShuffleHandle[Int, AnyRef, AnyRef] =
    shuffle.shuffleHandle.asInstanceOf[BaseShuffleHandle[Int, AnyRef, AnyRef]]

  /** The compact batches that one of Spark's readers fetches. It counts each as one record. */
  def fetch(task: TaskContext)(
      open: TempShuffleReadMetrics => ShuffleReader[Int, AnyRef]): Iterator[StreamedBatch] = {
    val metrics = task.taskMetrics().createTempShuffleReadMetrics()
    open(metrics).read().map { record =>
      val batch = record._2.asInstanceOf[StreamedBatch]
      metrics.incRecordsRead(batch.rows - 1)
      batch
    }
  }
}

/** Reducers `start` until `end` of the map outputs `firstMap` until `endMap`. */
private final case class Blocks(firstMap: Int, endMap: Int, start: Int, end: Int)

/**
 * A reducer's rows.
 *
 * @param onDevices
 *   the map outputs that this executor and its neighbours hold
 * @param fetched
 *   the compact batches of all the others, in any order
 */
private final class Arrival(val onDevices: Seq[Held], val fetched: Iterator[StreamedBatch])

/** Map outputs, in order, and the number of the neighbour that holds them. */
private final class Held(val neighbour: Int, val maps: Array[Long])
