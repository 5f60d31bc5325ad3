package org.apache.spark.sql.execution.ferro.cache

import scala.collection.mutable.ArrayBuffer
import scala.reflect.ClassTag

import org.apache.spark.{Partition, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.ferro.shim.CountedRDD
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.storage.{RDDBlockId, StorageLevel}

import io.ferro.batch.PackedBatch
import io.ferro.runtime.{KeptBatch, NativeRDD, PieceSource}

/** The output of a plan as [[CachedColumns]], which are packed. */
private final class ToCacheRDD(plan: NativeRDD, level: StorageLevel)
    extends CountedRDD[CachedBatch](plan) {

  override protected def getPartitions: Array[Partition] = plan.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[CachedBatch] =
    plan.iterator(partition, context).map { batch =>
      CachedColumns.packed(batch.asInstanceOf[PackedBatch].bytes)
    }

  override protected def counted[U: ClassTag](
      count: (Int, Iterator[CachedBatch]) => Iterator[U]): Option[RDD[U]] =
    Option.when(level.useMemory && !level.useOffHeap)(new DeviceCacheRDD(plan, count))
}

/** The output of a plan as [[CachedColumns]] that stay on the device. */
private final class DeviceCacheRDD[U: ClassTag](
    plan: NativeRDD,
    count: (Int, Iterator[CachedBatch]) => Iterator[U])
    extends RDD[U](plan) {

  /** Spark must hold the objects themselves, though most of PySpark's levels are serialized. */
  override def persist(level: StorageLevel): this.type =
    super.persist(StorageLevel(level.useDisk, level.useMemory, true, level.replication))

  override protected def getPartitions: Array[Partition] = plan.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[U] = {
    val made = ArrayBuffer.empty[CachedColumns]
    // Spark closes what it has stored, but not the batches of a failed task or a refused block.
    context.addTaskCompletionListener[Unit] { _ =>
      val stored = SparkEnv.get.blockManager.memoryStore.getValues(RDDBlockId(id, partition.index))
      if (!stored.exists(_.exists(made.headOption.contains))) made.foreach(_.close())
    }
    val batches = Iterator.unfold(plan.open(partition, context)) { execution =>
      KeptBatch.next(execution).map { batch =>
        made += CachedColumns.kept(batch, plan.types, getStorageLevel.useDisk)
        (made.last, execution)
      }
    }
    count(partition.index, batches)
  }
}

/** Some columns of a cache. */
final class FromCacheRDD(cache: RDD[CachedBatch], columns: Array[Int], types: Array[DataType])
    extends RDD[ColumnarBatch](cache)
    with PieceSource {

  override protected def getPartitions: Array[Partition] = cache.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    batches(partition, context).flatMap(_.onHost(columns)).map(PackedBatch(types, _))

  override def pieces(partition: Partition, context: TaskContext): Iterator[AnyRef] =
    batches(partition, context).flatMap(_.pieces(columns))

  /** Until this iterator ends, Spark's lock on the block keeps its batches from being freed. */
  private def batches(partition: Partition, context: TaskContext) =
    cache.iterator(partition, context).map(_.asInstanceOf[CachedColumns])
}
