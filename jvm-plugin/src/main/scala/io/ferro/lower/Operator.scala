package io.ferro.lower

import scala.reflect.{ClassTag, classTag}

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

/** What Ferro knows about one class of Spark operators. `notes` go on the support page. */
abstract class Operator[P <: SparkPlan: ClassTag](val notes: String = "") extends Serializable {
  val sparkClass: Class[_] = classTag[P].runtimeClass

  def name: String = sparkClass.getSimpleName.stripSuffix("Exec")

  /** Of the operators for one class, a node goes to the first that claims it. */
  def claims(node: P): Boolean = true

  /** Gives the native operators that compute `node`'s output, or throws `Unsupported`. */
  def lower(node: P, fusion: Fusion): Table

  /** Like `lower`, but may leave columns to be computed after the parent has dropped rows. */
  def lowerPostponing(node: P, fusion: Fusion): Postponed =
    Postponed(lower(node, fusion).named(node.output))

  /** All the node's rows, if it has a better way to the driver than to run all its tasks. */
  def collect(node: P): Option[Array[InternalRow]] = None

  /** The most native operators that `lower` stacks, with the one that measures them. */
  def height(node: P): Int = 2

  /** Whether the rows come out in the order that `node` promises. */
  def keepsOrder(node: P): Boolean = true

  /** Whether each task gives just Spark's rows for that task, if it gets Spark's. */
  def keepsPartitions(node: P): Boolean = true

  /** Whether it also gives them in Spark's own order. */
  def keepsPositions(node: P): Boolean = keepsOrder(node)

  /** An operator that is slower for all rows, but gives the first few sooner and in Spark's order. */
  def forFirstRows(node: P): Operator[P] = this

  /** For a scan, one that leaves out just the rows that Spark's reader skips. */
  def skippingAsSpark: Option[Operator[P]] = None

  def inputOrder(node: P): InputOrder = InputOrder.PassedOn

  /** Whether the sort that Spark put on this child is of no use to Ferro. */
  def hashesSortedInput(node: P, child: Int): Boolean = false

  /** Metrics besides those that native code keeps for every operator. */
  def driverMetrics(node: P): Map[String, SQLMetric] = Map.empty
}

/** What an operator makes of the order of its input. */
sealed trait InputOrder

object InputOrder {
  case object Needed extends InputOrder
  case object Ignored extends InputOrder

  /** It is needed only in that it decides which rows a limit keeps. */
  case object PicksRows extends InputOrder

  /** It matters if the order of the output does. */
  case object PassedOn extends InputOrder
}
