package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{Partition, PartitionIdPassthrough, ShuffleDependency, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.{CoalescedPartitionSpec, ShufflePartitionSpec}
import org.apache.spark.sql.execution.ferro.shim.Checksums
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.lower.{Fusion, Table}
import io.ferro.runtime.{NativeRDD, RegroupedRDD}
import io.ferro.wire.Types.isNested

/**
 * Shuffles the output of a native plan that has a partitioning.
 *
 * @param inOrder
 *   whether a reducer must get its rows in the order of the map tasks
 */
final class Shuffle private[shuffle] (
    map: NativeRDD,
    partitions: Int,
    size: Option[SQLMetric],
    inOrder: Boolean) {
  private val transport = Transport.current

  private[ferro] val dependency: ShuffleDependency[Int, AnyRef, AnyRef] = Checksums.dependency(
    new MapRDD(map, transport, size),
    new PartitionIdPassthrough(partitions),
    new BatchSerializer,
    transport.writer,
    SQLConf.get)
  transport.register(dependency, size)

  private[ferro] def read(specs: Array[ShufflePartitionSpec]): ShuffleReadRDD =
    new ShuffleReadRDD(dependency, specs, map.types, transport, inOrder, nearData = true)

  private[ferro] def readAll: ShuffleReadRDD = read(eachPartition)

  /**
   * The same rows in one partition, from so many map tasks on whichever executors are free. They are
   * dealt out by hash, so a task that runs again gets the same rows.
   */
  private[ferro] def spreadOver(tasks: Int): Shuffle = {
    val keys = map.types.indices.filterNot(at => isNested(map.types(at)))
    if (keys.isEmpty) this
    else
      next(rows => new MapSide(rows, tasks, keys.map(rows.column), "hash")).next(MapSide.single(_))
  }

  private def next(side: Table => MapSide): Shuffle = {
    val input =
      new ShuffleReadRDD(dependency, eachPartition, map.types, transport, inOrder, nearData = false)
    Shuffle.of(input, map.types)(side)
  }

  private def eachPartition =
    Array.tabulate[ShufflePartitionSpec](partitions)(i => CoalescedPartitionSpec(i, i + 1))
}

object Shuffle {

  /** All rows of `input` in exactly one partition. */
  def toOnePartition(input: NativeRDD, inOrder: Boolean): RDD[ColumnarBatch] =
    if (input.getNumPartitions <= 1) RegroupedRDD.single(input)
    else of(input, input.types)(MapSide.single(_, inOrder)).readAll

  private def of(
      input: RDD[ColumnarBatch],
      types: Array[DataType])(side: Table => MapSide): Shuffle = {
    val fusion = Fusion(input.context, largeTasks = true)
    side(fusion.batches(types.toSeq.map(Table.newColumn(_)))(input)).shuffle(fusion, None)
  }
}

private final class MapRDD(plan: NativeRDD, transport: Transport, size: Option[SQLMetric])
    extends RDD[(Int, AnyRef)](plan) {

  override protected def getPartitions: Array[Partition] = plan.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[(Int, AnyRef)] =
    transport.records(new MapOutput(plan.open(partition, context), plan.types, size))
}
