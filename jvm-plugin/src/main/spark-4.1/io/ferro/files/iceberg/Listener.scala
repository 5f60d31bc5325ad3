package io.ferro.files.iceberg

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD

import io.ferro.batch.PackedBatch
import io.ferro.runtime.{Feed, Slot}

/** The slot of a `Table.tell`: it looks at packed rows, and answers with no columns. */
private abstract class Listener extends Slot {

  /** For one task. */
  protected def listen(): Array[Byte] => Unit

  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(Iterator.empty) {
    private val hear = listen()

    override def evaluate(packed: Array[Byte]): Unit = {
      hear(packed)
      pieces = Iterator.single(PackedBatch.withoutColumns(PackedBatch.rowsIn(packed)))
    }
  }
}
