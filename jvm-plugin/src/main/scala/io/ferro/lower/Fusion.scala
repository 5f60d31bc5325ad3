package io.ferro.lower

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.SparkContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{
  Attribute,
  AttributeSeq,
  BindReferences,
  Expression
}
import org.apache.spark.sql.execution.{FilterExec, SparkPlan}
import org.apache.spark.sql.execution.ferro.shim.RowOrder
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.expr.{SparkPart, SparkParts, Translator}
import io.ferro.runtime.{
  BatchSlot,
  NativeMetrics,
  NativePlan,
  NativeRDD,
  OnDriver,
  Relation,
  Site,
  Slot,
  SparkCallMetrics
}
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.{record, struct}

/**
 * Builds one native plan from a run of Gpu nodes, and numbers what the plan needs from the JVM.
 *
 * The planner decides about a node by lowering it in a trial, which translates everything but
 * executes nothing. So no list of what is supported can drift from the code that does the work.
 *
 * @param allowsLargeTasks
 *   whether scans may be split to suit the device. They may not where code on Spark can tell, as a
 *   seeded sample or a file writer can.
 * @param callsSpark
 *   whether Spark evaluates the expressions that the kernels lack, which are otherwise refused
 */
final class Fusion private (
    val spark: SparkContext,
    val isTrial: Boolean,
    allowsLargeTasks: Boolean,
    callsSpark: Boolean) {
  private val slots = ArrayBuffer.empty[Slot]
  private val sites = ArrayBuffer.empty[Site]
  private val metrics = ArrayBuffer.empty[Seq[SQLMetric]]
  private var depth = 0
  private var hasOddRows = false
  private val found = ArrayBuffer.empty[SparkPart]

  /** The nodes that are being lowered, the innermost first. */
  private var lowering = List.empty[GpuExec]

  /** Those of the last node that has any, since its columns may be computed further up. */
  private var postponedMetrics = Option.empty[SparkCallMetrics]

  private var rowOrder = RowOrder()
  private var summedUp = Option.empty[SparkPlan]

  /** Not below expressions that Spark evaluates, which need all the cores that Spark would use. */
  def largeTasks: Boolean = allowsLargeTasks && lowering.forall { node =>
    SparkCalls.of(node).isEmpty && Observed.of(node) == Observed.Not
  }

  /** Whether a node that is being lowered could leave rows to Spark. */
  def isBelowOddRows: Boolean = lowering.exists(SparkCalls.leavesRows)

  /** The condition of the filter right above the node that is being lowered, if that is in this plan. */
  def conditionAbove: Option[Expression] =
    lowering.lift(1).collect { case gpu: GpuOperator => gpu.original }.collect {
      case FilterExec(condition, child) if child eq lowering.head => condition
    }

  /** Says that the plan's output depends on the order of its rows. */
  def dependsOnOrder(): Unit = rowOrder = rowOrder.copy(matters = true)

  /** Has the rows that `node` reads count for the map output's checksum, in place of the output. */
  def sumUpInputOf(node: Option[GpuOperator]): Unit = summedUp = node.map(_.children.head)

  def hasChecksum: Boolean = summedUp.isDefined

  /** What Spark evaluates in the expressions so far. */
  def sparkParts: Seq[SparkPart] = found.toVector

  /** Whether they could leave a row to Spark. */
  def leavesRows: Boolean = hasOddRows

  /** Says that the node which is being lowered may leave rows to a slot, and gives their metrics. */
  def oddRowMetrics(): Option[SparkCallMetrics] = {
    hasOddRows = true
    lowering.headOption.flatMap(_.sparkCallMetrics)
  }

  /** Counts for `node` what Spark evaluates in the expressions that `lower` translates. */
  def onBehalfOf[T](node: GpuExec)(lower: => T): T = {
    lowering ::= node
    val lowered = lower
    lowering = lowering.tail
    postponedMetrics = node.sparkCallMetrics.orElse(postponedMetrics)
    lowered
  }

  /** The rows of `child`, which joins this plan if it can. */
  def input(child: SparkPlan): Table = {
    val rows =
      fuse(child)(gpu => Postponed(gpu.operator.lower(gpu.original, this).named(gpu.output)))
    if (summedUp.exists(_ eq child)) rows.table.followedBy("checksum") else rows.table
  }

  /** The same, for an operator that drops rows before it reads all their columns. */
  def postponedInput(child: SparkPlan): Postponed =
    fuse(child)(gpu => gpu.operator.lowerPostponing(gpu.original, this))

  /** The input of `node`, with the columns pending that Spark would compute within it. */
  def lazyInput(node: SparkPlan, child: SparkPlan): Postponed =
    if (LazyColumns.source(node).exists(_ eq child)) postponedInput(child)
    else Postponed(input(child))

  private def fuse(child: SparkPlan)(lower: GpuOperator => Postponed): Postponed = child match {
    case gpu: GpuOperator if !isTrial && (depth >= Fusion.MaxDepth || countsEveryRow(gpu)) =>
      Postponed(batches(gpu.output)(separately(_.input(gpu))))
    case gpu: GpuOperator if !isTrial =>
      gpu.awaitSubqueries()
      if (!gpu.operator.keepsOrder(gpu.original)) rowOrder = rowOrder.copy(scrambles = true)
      depth += gpu.operator.height(gpu.original)
      val lowered = onBehalfOf(gpu)(lower(gpu))
      depth -= gpu.operator.height(gpu.original)
      val id = measure(gpu.nativeMetrics)
      lowered.map(_.followedBy("measured", "id" -> id, "name" -> gpu.nodeName.trim))
    case _ => Postponed(batches(child.output)(child.executeColumnar()))
  }

  /** A stream's progress shows its scan's rows, so the operators above must not hand it their tests. */
  private def countsEveryRow(gpu: GpuOperator) =
    lowering.nonEmpty && gpu.children.isEmpty && gpu.logicalLink.exists(_.isStreaming)

  /** The rows of an RDD, which a trial does not create. */
  def batches(columns: Seq[Attribute])(rdd: => RDD[ColumnarBatch]): Table = {
    val number = slot(new BatchSlot(rdd, Table.types(columns)))
    table(record("input", "slot" -> number, "types" -> types(columns)), columns)
  }

  def broadcast(child: SparkPlan): Table = {
    lazy val relation = child.executeBroadcast[Relation]().value
    val operator = record(
      "broadcast",
      "slot" -> slot(relation.slot),
      "id" -> (if (isTrial) 0L else relation.id),
      "types" -> types(child.output))
    table(operator, child.output)
  }

  /** Another plan, whose tasks need not be this one's. */
  def separately(build: Fusion => Table): NativeRDD = Fusion.run(spark, largeTasks)(build)

  /** What Python, which evaluates `parts`, makes of the rows of another plan. */
  def through(parts: Seq[SparkPart], columns: Seq[Attribute])(build: Fusion => Table)(
      python: NativeRDD => RDD[ColumnarBatch]): Table = {
    if (!callsSpark) throw Unsupported(parts.head.reason)
    found ++= parts
    if (isTrial) build(this)
    batches(columns)(python(separately(build)))
  }

  def table(operator: Message, columns: Seq[Attribute]): Table = new Table(this, operator, columns)

  /** The number of a new slot, which a trial does not create. */
  def slot(create: => Slot): Int = if (isTrial) 0 else append(slots, create)

  /** The id under which native code counts for `node`. */
  def measure(node: NativeMetrics): Int = append(metrics, node.inOrder)

  /** An id under which only rows are counted, for a metric that is not Ferro's. */
  def countFor(rows: SQLMetric): Int =
    if (isTrial) 0 else append(metrics, new NativeMetrics(spark).inOrder.updated(0, rows))

  /** An `Expressions` message over `columns`. With `wholly`, Spark may evaluate none of it. */
  def expressions(
      list: Seq[Expression],
      columns: Seq[Attribute],
      wholly: Boolean = false): Message = {
    val input = AttributeSeq(columns)
    val bound = list.toVector.map { expression =>
      val positional = BindReferences.bindReference(expression, input)
      if (isTrial) Subqueries.withStandIns(positional) else Subqueries.withResults(positional)
    }
    val site = append(sites, Site(bound, Table.types(columns)))
    val parts = new SparkParts(columns.length)
    val translated = bound.map { e =>
      if (wholly) Translator.translateWholly(e)
      else if (callsSpark) parts.translate(e)
      else Translator.translate(e)
    }
    val forOddRows = if (translated.exists(_.leavesRows)) bound else Nil
    if (isTrial) (parts.all ++ forOddRows.map(
      SparkPart(_, None, "Spark evaluates odd rows"))).foreach(_.requireSendable())
    hasOddRows ||= forOddRows.nonEmpty
    found ++= parts.all.map(SparkCalls.withNames(_, columns))
    val counted = lowering.headOption.flatMap(_.sparkCallMetrics).orElse(postponedMetrics)
    val calls = SparkCalls.messages(parts.all, counted)(slot(_))
    val oddRows =
      Option.when(forOddRows.nonEmpty)(SparkCalls.message(forOddRows, None, counted)(slot(_)))
    struct(
      "site" -> site,
      "list" -> translated.map(_.message),
      "calls" -> calls,
      "odd_rows" -> oddRows)
  }

  def finish(root: Table, partitioning: Option[Message] = None): NativeRDD = {
    val encoded = struct("root" -> root.operator, "partitioning" -> partitioning).encode
    val allSites = sites.toArray
    val plan = new NativePlan(encoded, slots.toArray, OnDriver(allSites), metrics.flatten.toArray)
    new NativeRDD(spark, plan, Table.types(root.columns), rowOrder)
  }

  private def types(columns: Seq[Attribute]) = columns.map(c => Types.translate(c.dataType))

  private def append[T](list: ArrayBuffer[T], item: T) = (list += item).length - 1
}

object Fusion {

  /** Native operators from a plan's root to a leaf. A deeper run continues in another plan. */
  private val MaxDepth = 48

  def apply(spark: SparkContext, largeTasks: Boolean): Fusion =
    new Fusion(spark, isTrial = false, largeTasks, callsSpark = true)

  def trial(spark: SparkContext, callsSpark: Boolean = false): Fusion =
    new Fusion(spark, isTrial = true, allowsLargeTasks = false, callsSpark)

  def run(spark: SparkContext, largeTasks: Boolean)(build: Fusion => Table): NativeRDD = {
    val fusion = Fusion(spark, largeTasks)
    fusion.finish(build(fusion))
  }
}
