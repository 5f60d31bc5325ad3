package io.ferro.lower

import scala.collection.concurrent.TrieMap

import org.apache.spark.SparkException
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, Partitioning}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.execution.ferro.shim.StreamLeaf
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.json4s.JField

import io.ferro.runtime.{NativeMetrics, SparkCallMetrics}

/** A plan node that Ferro runs. */
trait GpuExec extends SparkPlan {

  /** Only a node with expressions or rows that Spark evaluates has these. */
  @transient lazy val sparkCallMetrics: Option[SparkCallMetrics] =
    Option.when(
      (SparkCalls.of(this).nonEmpty || SparkCalls.leavesRows(this)) && !SparkCalls.areInPython(
        this)) {
      new SparkCallMetrics(sparkContext, onlyOddRows = SparkCalls.of(this).isEmpty)
    }

  override def simpleString(maxFields: Int): String = withSparkParts(super.simpleString(maxFields))

  override def verboseStringWithOperatorId(): String =
    withSparkPartLines(super.verboseStringWithOperatorId())

  protected final def withSparkParts(line: String): String =
    line + SparkCalls.describe(this).map(part => s", Spark evaluates [$part]").mkString

  protected final def withSparkPartLines(lines: String): String =
    lines + SparkCalls.describe(this).map(part => s"Spark evaluates: $part\n").mkString
}

object GpuExec {

  /** Whether a Gpu node gives the output of `plan`, perhaps through AQE's wrappers. */
  def gives(plan: SparkPlan): Boolean = plan match {
    case stage: QueryStageExec => gives(stage.plan)
    case read: AQEShuffleReadExec => gives(read.child)
    case reused: ReusedExchangeExec => gives(reused.child)
    case other => other.isInstanceOf[GpuExec]
  }
}

/**
 * Runs the Spark operator `original` on the device.
 *
 * It stands in the tree in place of `original`, and has that node's children and arguments as its
 * own. So Spark finds and rewrites its subqueries, and its output, partitioning and canonical form
 * are by construction the ones that Spark planned with. What it does is up to its [[Operator]].
 */
final class GpuOperator(val original: SparkPlan, by: Operator[_ <: SparkPlan]) extends GpuExec
    with StreamLeaf {
  val operator: Operator[SparkPlan] = by.asInstanceOf[Operator[SparkPlan]]

  override def children: Seq[SparkPlan] = original.children
  override def output: Seq[Attribute] = original.output
  override def outputPartitioning: Partitioning = original.outputPartitioning
  override def requiredChildDistribution: Seq[Distribution] = original.requiredChildDistribution

  override def outputOrdering: Seq[SortOrder] =
    if (operator.keepsOrder(original)) original.outputOrdering else Nil

  @transient private[lower] lazy val nativeMetrics = new NativeMetrics(sparkContext)

  @transient override lazy val metrics: Map[String, SQLMetric] =
    operator.driverMetrics(original) ++ nativeMetrics.byName ++
      sparkCallMetrics.toSeq.flatMap(_.byName)

  /** Only the top of a fused run is executed, so Spark waits for no other node's subqueries. */
  private[lower] def awaitSubqueries(): Unit = waitForSubqueries()

  override def supportsColumnar: Boolean = true

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    Fusion.run(sparkContext, largeTasks = false)(_.input(this))

  override protected def doExecute(): RDD[InternalRow] =
    throw SparkException.internalError(s"$nodeName gives batches, not rows.")

  // AQE describes the whole plan again whenever a stage begins.
  @transient override lazy val nodeName: String = "Gpu" + original.nodeName
  @transient private lazy val lines = TrieMap.empty[Int, String]
  @transient private lazy val details =
    original.verboseStringWithOperatorId().stripLeading.dropWhile(_ != '\n')

  override def simpleString(maxFields: Int): String =
    withSparkParts(lines.getOrElseUpdate(maxFields, "Gpu" + original.simpleString(maxFields)))

  override def verboseStringWithOperatorId(): String =
    withSparkPartLines(s"\n$formattedNodeName$details")

  override protected def jsonFields: List[JField] = Nil

  override def productArity: Int = original.productArity
  override def productElement(n: Int): Any = original.productElement(n)
  override def canEqual(other: Any): Boolean = other.isInstanceOf[GpuOperator]
  override def hashCode: Int = ~original.hashCode

  override def equals(other: Any): Boolean = other match {
    case that: GpuOperator => original == that.original
    case _ => false
  }

  override def makeCopy(arguments: Array[AnyRef]): SparkPlan = {
    val copy = new GpuOperator(original.makeCopy(arguments), operator)
    copy.copyTagsFrom(this)
    copy
  }

  override protected def withNewChildrenInternal(newChildren: IndexedSeq[SparkPlan]): SparkPlan =
    new GpuOperator(original.withNewChildren(newChildren), operator)

  override protected def doCanonicalize(): SparkPlan =
    new GpuOperator(original.canonicalized, operator)
}
