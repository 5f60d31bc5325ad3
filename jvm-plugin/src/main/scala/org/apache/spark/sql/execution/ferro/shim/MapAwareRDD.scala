package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.ClassTag

import org.apache.spark.rdd.RDD

/** Spark counts a cache's batches by mapping its RDD, and persists the result. A version's `CountedRDD` adds its other ways to map. */
private[ferro] abstract class MapAwareRDD[T: ClassTag](parent: RDD[_]) extends RDD[T](parent) {
  protected def counted[U: ClassTag](count: (Int, Iterator[T]) => Iterator[U]): Option[RDD[U]]

  override private[spark] def mapPartitionsInternal[U: ClassTag](
      f: Iterator[T] => Iterator[U],
      preservesPartitioning: Boolean): RDD[U] =
    counted((_, items) => f(items)).getOrElse(super.mapPartitionsInternal(f, preservesPartitioning))
}
