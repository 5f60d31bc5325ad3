package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.ClassTag

import org.apache.spark.rdd.RDD

private[ferro] abstract class CountedRDD[T: ClassTag](parent: RDD[_]) extends MapAwareRDD[T](parent)
