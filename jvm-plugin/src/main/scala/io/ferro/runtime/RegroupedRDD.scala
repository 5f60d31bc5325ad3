package io.ferro.runtime

import org.apache.spark.{Dependency, NarrowDependency, Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.vectorized.ColumnarBatch

/**
 * Each partition reads, one after another, the partitions that its group names as pairs of a parent
 * and an index. Batches pass through untouched, and so stay on the device.
 */
final class RegroupedRDD(
    parents: IndexedSeq[NativeRDD],
    @transient private val groups: IndexedSeq[Seq[(Int, Int)]])
    extends RDD[ColumnarBatch](parents.head.context, Nil) with PieceSource {

  override protected def getDependencies: Seq[Dependency[_]] =
    parents.indices.map(parent => new GroupDependency(parents(parent), parent, groups))

  override protected def getPartitions: Array[Partition] = Array.tabulate(groups.length) { index =>
    new Group(index, groups(index).map { case (p, i) => (p, parents(p).partitions(i)) }.toArray)
  }

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    partition.asInstanceOf[Group].members.iterator.flatMap { case (parent, member) =>
      parents(parent).iterator(member, context)
    }

  override def pieces(partition: Partition, context: TaskContext): Iterator[AnyRef] =
    partition.asInstanceOf[Group].members.iterator.flatMap { case (parent, member) =>
      parents(parent).pieces(member, context)
    }
}

object RegroupedRDD {

  /** Partition `i` reads the partitions `groups(i)` of `parent`. */
  def of(parent: NativeRDD, groups: Seq[Seq[Int]]): RegroupedRDD =
    new RegroupedRDD(Vector(parent), groups.map(_.map((0, _))).toVector)

  /** Exactly one partition, even if `parent` has none. */
  def single(parent: NativeRDD): RegroupedRDD = of(parent, Seq(parent.partitions.indices))
}

private final class Group(val index: Int, val members: Array[(Int, Partition)]) extends Partition

private final class GroupDependency(
    parentRdd: RDD[ColumnarBatch],
    parent: Int,
    @transient private val groups: IndexedSeq[Seq[(Int, Int)]])
    extends NarrowDependency(parentRdd) {

  override def getParents(partition: Int): Seq[Int] =
    groups(partition).collect { case (`parent`, index) => index }
}
