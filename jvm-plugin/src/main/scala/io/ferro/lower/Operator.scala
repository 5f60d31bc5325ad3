package io.ferro.operators

import scala.reflect.{classTag, ClassTag}

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.metric.SQLMetric

import io.ferro.plan.{Fusion, Postponed, Table}

/** What Ferro knows about one class of Spark operators. `notes` go on the support page. */
abstract class Operator[P <: SparkPlan: ClassTag](val notes: String = "") {
  private val sparkClass: Class[_] = classTag[P].runtimeClass

  def name: String = sparkClass.getSimpleName.stripSuffix("Exec")

  /** Of the operators for one class, a node goes to the first that claims it. */
  def claims(node: P): Boolean = true

  /** Gives the native operators that compute `node`'s output, or throws `Unsupported`. */
  def lower(node: P, fusion: Fusion): Table

  /** Like `lower`, but may leave columns to be computed after the parent has dropped rows. */
  def lowerPostponing(node: P, fusion: Fusion): Postponed =
    Postponed(lower(node, fusion).named(node.output))

  /** The most native operators that `lower` stacks, with the one that measures them. */
  def height: Int = 2

  /** Whether the rows come out in the order that `node` promises. */
  def keepsOrder(node: P): Boolean = true

  def inputOrder(node: P): InputOrder = InputOrder.PassedOn

  /** Whether the sorts that Spark put below the node are of no use to Ferro. */
  def hashesSortedInput: Boolean = false

  /** Metrics besides those that native code keeps for every operator. */
  def driverMetrics(node: P): Map[String, SQLMetric] = Map.empty
}

/** What an operator makes of the order of its input. */
sealed trait InputOrder

object InputOrder {
  case object Needed extends InputOrder
  case object Ignored extends InputOrder

  /** It matters if the order of the output does. */
  case object PassedOn extends InputOrder
}

object Operator {
  lazy val all: Seq[Operator[_ <: SparkPlan]] = Seq(
    Seq(CsvScan, ParquetScan),
    Sources.all,
    Features.operators,
    Projections.all,
    Seq(Generate),
    Joins.all,
    Aggregates.all,
    Windows.all,
    Sorts.all,
    Unions.all).flatten

  private lazy val byClass = all.map(_.asInstanceOf[Operator[SparkPlan]]).groupBy[Any](_.sparkClass)

  /** Subclasses do not count: they belong to other plugins, and may do anything. */
  def of(node: SparkPlan): Option[Operator[SparkPlan]] =
    byClass.get(node.getClass).flatMap(_.find(_.claims(node)))
}
