package io.ferro.runtime

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.sql.execution.ferro.shim.{OrderAwareRDD, RowOrder}
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.PackedBatch

/** Runs a native plan on each partition of its slots' RDDs, which it zips. */
final class NativeRDD(
    spark: SparkContext,
    plan: NativePlan,
    val types: Array[DataType],
    protected val rowOrder: RowOrder)
    extends OrderAwareRDD[ColumnarBatch](spark, plan.slots.toList.flatMap(_.dependency))
    with PieceSource {

  override protected def getPartitions: Array[Partition] = {
    val counts = plan.slots.flatMap(_.rdd).map(_.getNumPartitions).distinct
    require(counts.length == 1, s"A plan's inputs have ${counts.mkString(" and ")} partitions")
    Array.tabulate(counts.head) { index =>
      new NativePartition(index, plan.slots.map(_.rdd.map(_.partitions(index))))
    }
  }

  def open(partition: Partition, context: TaskContext): Execution = {
    val inputs = partition.asInstanceOf[NativePartition].inputs
    new Execution(plan, inputs.map(_.getOrElse(partition)), context)
  }

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] = {
    val execution = open(partition, context)
    execution.batches(forHost = true).map(PackedBatch.onDevice(types, _, execution.handle))
  }

  override def pieces(partition: Partition, context: TaskContext): Iterator[AnyRef] = {
    val execution = open(partition, context)
    execution.batches(forHost = false).map(_ => Long.box(execution.handle))
  }
}

private final class NativePartition(val index: Int, val inputs: Array[Option[Partition]])
    extends Partition
