package io.ferro.plan

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.catalyst.trees.TreePattern.IN_SUBQUERY_EXEC
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.QueryStageExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.{
  InsertIntoHadoopFsRelationCommand,
  WriteFilesExec
}
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase
import org.apache.spark.sql.execution.exchange.{
  BroadcastExchangeExec,
  Exchange,
  ReusedExchangeExec,
  ShuffleExchangeExec
}
import org.apache.spark.sql.execution.ferro.broadcast.{GpuBroadcastExchange, GpuSubqueryBroadcast}
import org.apache.spark.sql.execution.ferro.files.{GpuWriteFiles, OwnWriteCommand}
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.ferro.shuffle.GpuShuffleExchange
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.ferro.expr.Dialect
import io.ferro.files.FileNames
import io.ferro.lower.{
  Fusion,
  GpuColumnarToRow,
  GpuExec,
  GpuOperator,
  GpuRowToColumnar,
  InputOrder,
  LazyColumns,
  Observed,
  Operator,
  OwnReplacement,
  SparkCalls
}
import io.ferro.modules.Modules
import io.ferro.operators.CoreOperators
import io.ferro.wire.Unsupported

/**
 * Replaces each Spark operator that Ferro can run by a Gpu node.
 *
 * Ferro hashes where Spark sorts, but Spark has already dropped every sort that a sort-merge join
 * or a sort aggregate made redundant. So the walk goes from the top, carrying whether anything above
 * may rely on the order of the rows, and sorts again only where something may.
 *
 * @param mode
 *   a value of `spark.ferro.fallback`
 */
final class Replacement(session: SparkSession, fallbacks: Fallbacks, mode: String) {
  import Replacement._

  def of(plan: SparkPlan): SparkPlan =
    if (isBookkeeping(plan)) plan
    else if (plan.exists(_.logicalLink.exists(_.isStreaming)))
      new MicroBatches(fallbacks, ofStateless).of(marked(plan))
    else ofStateless(marked(plan))

  private def marked(plan: SparkPlan): SparkPlan = {
    Observed.mark(plan)
    plan.foreach {
      case filter @ FilterExec(_, scan: FileSourceScanExec)
          if Observed.of(scan) == Observed.Positions && CoreOperators.drawsFirst(filter) =>
        if (scan.dataFilters.nonEmpty) scan.setTagValue(SkipsBeforeDraw, ())
      case _ =>
    }
    plan
  }

  private def ofStateless(plan: SparkPlan): SparkPlan = {
    val replaced = replace(plan, Above(InputOrder.Needed))
    if (mode == "auto") new Islands(fallbacks).prune(replaced) else replaced
  }

  private def isBookkeeping(plan: SparkPlan): Boolean = plan match {
    case stage: QueryStageExec => !GpuExec.gives(stage) && isBookkeeping(stage.plan)
    case reused: ReusedExchangeExec => isBookkeeping(reused.child)
    case _ if plan.children.isEmpty => Modules.all.exists(_.isBookkeeping(plan))
    case _ => plan.children.exists(isBookkeeping)
  }

  private def replace(plan: SparkPlan, above: Above): SparkPlan = withGpuPruning(plan) match {
    case done: GpuExec => done
    case command @ DataWritingCommandExec(
          _: InsertIntoHadoopFsRelationCommand | _: OwnWriteCommand,
          write: WriteFilesExec) =>
      val node = write.copy(child = replace(write.child, Above(InputOrder.Needed)))
      node.copyTagsFrom(write)
      val gpu = attempt(node)(GpuWriteFiles.replacing(node, Modules.sinks))
      command.withNewChildren(Seq(gpu.getOrElse(node)))
    case exchange: Exchange =>
      val order = if (Observed.of(exchange.child) == Observed.Positions) InputOrder.Needed
      else InputOrder.Ignored
      val node = exchange.mapChildren(replace(_, Above(order, asksForFile(exchange))))
      val trial = trialOf(node)
      attempt(node)(replaceExchange(node, trial)).fold(node)(tagged(_, node, trial))
    case ReplacedByModule(by) if !asksForFile(plan) =>
      val node = plan.mapChildren(replace(_, Above(by.inputOrder)))
      attempt(node)(by.of(node, trialOf(node))).getOrElse(node)
    case WithFileColumn(rewritten) if !above.asksForFile => replace(rewritten, above)
    case node =>
      val trial = trialOf(node)
      val operator = attempt(node) {
        val found = operatorFor(node, above)
        found.lower(node, trial)
        found
      }
      operator.map(replaceOperator(node, _, trial, above.order)).getOrElse {
        val order = if (node.isInstanceOf[SortExec]) InputOrder.Ignored else InputOrder.Needed
        val drops = above.dropsRowsFirst || !node.isInstanceOf[ProjectExec]
        node.mapChildren { child =>
          val isLazy = LazyColumns.source(node).exists(_ eq child)
          replace(child, Above(order, above.asksForFile || asksForFile(node), drops && isLazy))
        }
      }
  }

  private object ReplacedByModule {
    def unapply(node: SparkPlan): Option[OwnReplacement] = Modules.replacementFor(node)
  }

  private object WithFileColumn {
    def unapply(node: SparkPlan): Option[SparkPlan] =
      Option.when(asksForFile(node))(node).flatMap(FileNames.asColumn).filter { rewritten =>
        val scan = rewritten.collectLeaves().head
        try { operatorFor(scan, Above(InputOrder.Needed)).lower(scan, trialOf(scan)); true }
        catch { case Unsupported(_) => false }
      }
  }

  /** Throws `Unsupported` if there is none, or if Spark's operators above could tell the difference. */
  private def operatorFor(node: SparkPlan, above: Above): Operator[SparkPlan] = {
    if (above.asksForFile) throw Unsupported("an operator above it asks for the input file")
    val usual = Modules.operatorFor(node).getOrElse(throw Unsupported(whyMissing(node)))
    Dialect.checkOperator(node)
    val found = node.getTagValue(SkipsBeforeDraw).fold(usual) { _ =>
      usual.skippingAsSpark.getOrElse(throw Unsupported(
        "the rows that Spark's reader skips decide what a seeded function above it gives"))
    }
    if (above.dropsRowsFirst && LazyColumns.mayFail(node))
      throw Unsupported(
        "a column may fail in a row that Spark's operator above it would drop first")
    val isFaithful = Observed.of(node) match {
      case Observed.Not => true
      case Observed.Partitions => found.keepsPartitions(node)
      case Observed.Positions => found.keepsPartitions(node) && found.keepsPositions(node)
    }
    if (!isFaithful) throw Unsupported(Observed.Reason)
    if (above.order == InputOrder.PicksRows) found.forFirstRows(node) else found
  }

  private def trialOf(node: SparkPlan) =
    Fusion.trial(session.sparkContext, callsSpark = mode != "operator")

  private def replaceOperator(
      node: SparkPlan,
      op: Operator[SparkPlan],
      trial: Fusion,
      order: InputOrder) = {
    val inputOrder = op.inputOrder(node) match {
      case InputOrder.PassedOn => order
      case own => own
    }
    val children = node.children.zipWithIndex.map {
      // A sort by more than the required keys is the user's.
      case (SortExec(keys, false, unsorted, _), at)
          if op.hashesSortedInput(node, at) && keys.length == node.requiredChildOrdering(
            at).length =>
        replace(unsorted, Above(inputOrder))
      case (child, _) => replace(child, Above(inputOrder))
    }
    val gpu = tagged(new GpuOperator(node.withNewChildren(children), op), node, trial)
    // Sorting all of a join's pairs for the sake of a few could take for ever.
    val wantsOrder =
      order == InputOrder.Needed || (order == InputOrder.PicksRows && !node.isInstanceOf[
        BaseJoinExec])
    if (wantsOrder && !op.keepsOrder(node) && node.outputOrdering.nonEmpty)
      CoreOperators.sort(node.outputOrdering, gpu)
    else gpu
  }

  private def replaceExchange(exchange: SparkPlan, trial: Fusion): SparkPlan = exchange match {
    case shuffle: ShuffleExchangeExec => GpuShuffleExchange.replacing(shuffle, trial)
    case broadcast: BroadcastExchangeExec => GpuBroadcastExchange.replacing(broadcast)
    case _ => throw Unsupported("Ferro has no such operator")
  }

  /** Spark's pruning subquery reads only Spark's form of a broadcast, whoever runs the scan. */
  private def withGpuPruning(plan: SparkPlan): SparkPlan = {
    def convert(subquery: BaseSubqueryExec): BaseSubqueryExec = subquery match {
      case ReusedSubqueryExec(first) => ReusedSubqueryExec(convert(first))
      case spark @ SubqueryBroadcastExec(name, _, keys, child) =>
        GpuSubqueryBroadcast(name, Shim.keyIndices(spark), keys, pruningExchange(child))
      case other => other
    }
    plan.transformExpressionsWithPruning(_.containsPattern(IN_SUBQUERY_EXEC)) {
      case in: InSubqueryExec => in.withNewPlan(convert(in.plan))
    }
  }

  /**
   * Without AQE, Spark puts an exchange on top of a plan that is already prepared. It is reused only
   * if it ends up equal to the join's. Under AQE it becomes a stage like any other.
   */
  private def pruningExchange(plan: SparkPlan): SparkPlan = plan match {
    case exchange: BroadcastExchangeExec =>
      val batches = exchange.child match {
        case GpuColumnarToRow(child) => child
        case child if child.supportsColumnar => child
        case rows => GpuRowToColumnar(rows)
      }
      attempt(plan)(GpuBroadcastExchange.replacing(exchange.copy(child = batches))).getOrElse(plan)
    case _ => plan
  }

  private def whyMissing(node: SparkPlan) = node match {
    case scan: FileSourceScanExec => s"format ${scan.relation.fileFormat} is not supported"
    case _: WriteFilesExec => "only Spark runs this write"
    case _: DataSourceV2ScanExecBase | _: DataSourceScanExec => "only Spark reads this source"
    case _ => "Ferro has no such operator"
  }

  private def asksForFile(node: SparkPlan) = node.expressions.exists(_.exists {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _ => false
  })

  private def attempt[T](node: SparkPlan)(translate: => T): Option[T] =
    try Some(translate)
    catch {
      case Unsupported(reason) =>
        fallbacks.report(node, reason)
        None
    }

  /** The tags hold the link to the logical plan, by which AQE replans. */
  private def tagged(replacement: SparkPlan, original: SparkPlan, trial: Fusion) = {
    replacement.copyTagsFrom(original)
    SparkCalls.mark(replacement, trial.sparkParts, trial.leavesRows)
    replacement
  }
}

private object Replacement {
  private val SkipsBeforeDraw = TreeNodeTag[Unit]("ferro.skipsBeforeDraw")

  /**
   * What the operators above a node ask of it.
   *
   * @param asksForFile
   *   whether one asks which file its row is from. Only Spark's scan says, and only while no operator
   *   in between reads ahead.
   * @param dropsRowsFirst
   *   whether one of Spark's drops rows before it computes their columns
   */
  private final case class Above(
      order: InputOrder,
      asksForFile: Boolean = false,
      dropsRowsFirst: Boolean = false)
}
