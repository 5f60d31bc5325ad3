package io.ferro.runtime

import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD

import io.ferro.wire.Message

/**
 * A partition for each message, which holds just that message, encoded.
 *
 * @param hosts
 *   those on which a partition had best run
 */
final class ParameterRDD(
    spark: SparkContext,
    @transient private val messages: Seq[Message],
    @transient private val hosts: Int => Seq[String] = _ => Nil)
    extends RDD[Array[Byte]](spark, Nil) {

  override protected def getPartitions: Array[Partition] =
    messages.zipWithIndex.map { case (m, index) => new ParameterPartition(index, m.encode) }.toArray

  override protected def getPreferredLocations(partition: Partition): Seq[String] =
    hosts(partition.index)

  override def compute(partition: Partition, context: TaskContext): Iterator[Array[Byte]] =
    Iterator.single(partition.asInstanceOf[ParameterPartition].encoded)
}

private final class ParameterPartition(val index: Int, val encoded: Array[Byte]) extends Partition
