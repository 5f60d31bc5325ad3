package io.ferro.plan

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.catalyst.trees.TreePattern.IN_SUBQUERY_EXEC
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase
import org.apache.spark.sql.execution.exchange.{
  BroadcastExchangeExec,
  Exchange,
  ShuffleExchangeExec
}
import org.apache.spark.sql.execution.ferro.{
  GpuBroadcastExchange,
  GpuShuffleExchange,
  GpuSubqueryBroadcast,
  GpuWriteFiles,
  Shim
}
import org.apache.spark.sql.execution.joins.BaseJoinExec

import io.ferro.Settings
import io.ferro.expr.Dialect
import io.ferro.operators.{InputOrder, Operator}
import io.ferro.wire.Unsupported

/**
 * Replaces each Spark operator that Ferro can run by a Gpu node.
 *
 * Ferro hashes where Spark sorts, but Spark has already dropped every sort that a sort-merge join
 * or a sort aggregate made redundant. So the walk goes from the top, carrying whether anything above
 * may rely on the order of the rows, and sorts again only where something may.
 */
private final class Replacement(session: SparkSession) {
  private val conf = session.sessionState.conf
  private val fallbacks = new Fallbacks(conf)
  private val mode =
    if (Settings.Strict(conf) && !DryRun.isOn) "operator" else Settings.Fallback(conf)

  def of(plan: SparkPlan): SparkPlan =
    if (plan.exists(_.logicalLink.exists(_.isStreaming))) {
      fallbacks.report(plan, "it is part of a streaming query")
      plan
    } else {
      val replaced = replace(plan, orderMatters = true, fileMatters = false)
      if (mode == "auto") new Islands(fallbacks).prune(replaced) else replaced
    }

  /**
   * @param fileMatters
   *   whether a node above asks which file its row is from. Only Spark's scan says, and only while
   *   no operator in between reads ahead.
   */
  private def replace(plan: SparkPlan, orderMatters: Boolean, fileMatters: Boolean): SparkPlan =
    withGpuPruning(plan) match {
      case done: GpuExec => done
      case command @ GpuWriteFiles.ParquetCommand(write) =>
        val node = write.copy(child = replace(write.child, orderMatters = true, fileMatters))
        node.copyTagsFrom(write)
        val gpu = attempt(node)(GpuWriteFiles.replacing(node))
        command.withNewChildren(Seq(gpu.getOrElse(node)))
      case exchange: Exchange =>
        val node = exchange.mapChildren(replace(_, orderMatters = false, asksForFile(exchange)))
        val trial = trialOf(node)
        attempt(node)(replaceExchange(node, trial)).fold(node)(tagged(_, node, trial))
      case node =>
        val trial = trialOf(node)
        val operator = attempt(node) {
          if (fileMatters) throw Unsupported("an operator above it asks for the input file")
          val found = Operator.of(node).getOrElse(throw Unsupported(whyMissing(node)))
          Dialect.checkOperator(node)
          found.lower(node, trial)
          found
        }
        operator.map(replaceOperator(node, _, trial, orderMatters)).getOrElse {
          val needsFile = fileMatters || asksForFile(node)
          node.mapChildren(replace(_, !node.isInstanceOf[SortExec], needsFile))
        }
    }

  private def trialOf(node: SparkPlan) =
    Fusion.trial(session.sparkContext, callsSpark = mode != "operator" && !stopsAtFirstMatch(node))

  /** Ferro would have Spark evaluate this join's condition on pairs that Spark never reaches. */
  private def stopsAtFirstMatch(node: SparkPlan) = node match {
    case join: BaseJoinExec =>
      join.condition.isDefined && LeftExistence.unapply(join.joinType).isDefined
    case _ => false
  }

  private def replaceOperator(
      node: SparkPlan,
      op: Operator[SparkPlan],
      trial: Fusion,
      orderMatters: Boolean) = {
    val inputOrderMatters = op.inputOrder(node) match {
      case InputOrder.Needed => true
      case InputOrder.Ignored => false
      case InputOrder.PassedOn => orderMatters
    }
    val children = node.children.lazyZip(node.requiredChildOrdering).map { (child, required) =>
      val input = child match {
        // A sort by more than the required keys is the user's.
        case SortExec(order, false, unsorted, _)
            if op.hashesSortedInput && order.length == required.length =>
          unsorted
        case _ => child
      }
      replace(input, inputOrderMatters, fileMatters = false)
    }
    val gpu = tagged(new GpuOperator(node.withNewChildren(children)), node, trial)
    if (orderMatters && !op.keepsOrder(node) && node.outputOrdering.nonEmpty)
      new GpuOperator(SortExec(node.outputOrdering, global = false, gpu))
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
    SparkCalls.mark(replacement, trial.sparkParts)
    replacement
  }
}
