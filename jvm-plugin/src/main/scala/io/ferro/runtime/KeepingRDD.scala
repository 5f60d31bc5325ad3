package io.ferro.runtime

import scala.collection.mutable

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.PackedBatch

/**
 * Makes kept batches of those of `input`, so that rows need not leave the device.
 *
 * @param columns
 *   the columns of a result that are given out, with their `types`
 */
abstract class KeepingRDD(input: NativeRDD, columns: Array[Int], types: Array[DataType])
    extends RDD[ColumnarBatch](input)
    with PieceSource {

  /** It frees each input when it is done with it, and adds each result to `held`. */
  protected def results(
      inputs: Iterator[KeptBatch],
      held: Held,
      partition: Partition,
      context: TaskContext): Iterator[KeptBatch]

  override protected def getPartitions: Array[Partition] = input.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    read(partition, context)(_.packed(columns)).map(PackedBatch(types, _))

  override def pieces(partition: Partition, context: TaskContext): Iterator[AnyRef] =
    read(partition, context)(batch => Iterator.single(batch.asPiece(columns)))

  /** Each result is freed once what `use` makes of it has been taken. */
  private def read[T](partition: Partition, context: TaskContext)(
      use: KeptBatch => Iterator[T]): Iterator[T] = {
    val held = new Held
    context.addTaskCompletionListener[Unit](_ => held.freeAll())
    val inputs = Iterator.unfold(input.open(partition, context)) { execution =>
      KeptBatch.next(execution).map(batch => (held.add(batch), execution))
    }
    results(inputs, held, partition, context).flatMap { batch =>
      use(batch) ++ { held.free(batch); Iterator.empty }
    }
  }
}

/** A task's batches. Its end, which may come on another thread, frees those that are left. */
final class Held {
  private val batches = mutable.Set.empty[KeptBatch]

  def add(batch: KeptBatch): KeptBatch = synchronized { batches += batch; batch }
  def free(batch: KeptBatch): Unit = synchronized { batches -= batch; batch.close() }
  def freeAll(): Unit = synchronized(batches.toVector.foreach(free))
}
