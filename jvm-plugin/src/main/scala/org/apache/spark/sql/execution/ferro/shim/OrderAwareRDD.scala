package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.ClassTag

import org.apache.spark.{Dependency, SparkContext}
import org.apache.spark.rdd.{DeterministicLevel, RDD}

/**
 * What a task does with the order of its rows.
 *
 * @param scrambles
 *   whether the same input may come out in another order
 * @param matters
 *   whether the same input in another order gives other output
 */
final case class RowOrder(scrambles: Boolean = false, matters: Boolean = false)

/** Tells Spark whether a task that runs again gives the same rows, and in the same order. */
abstract class OrderAwareRDD[T: ClassTag](spark: SparkContext, parents: Seq[Dependency[_]])
    extends RDD[T](spark, parents) {
  import DeterministicLevel._

  protected def rowOrder: RowOrder

  override protected def getOutputDeterministicLevel: DeterministicLevel.Value = {
    val inherited = super.getOutputDeterministicLevel
    val own = if (rowOrder.scrambles && inherited == DETERMINATE) UNORDERED else inherited
    if (rowOrder.matters && own == UNORDERED) INDETERMINATE else own
  }
}
