package io.ferro.plan

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.physical.BroadcastPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.{AQEShuffleReadExec, QueryStageExec}
import org.apache.spark.sql.execution.exchange.{Exchange, ReusedExchangeExec}

import io.ferro.Settings

/**
 * Ferro's two steps around Spark's insertion of row transitions.
 *
 * Under AQE they see one stage at a time, just before it runs. Everything that AQE does earlier,
 * from replanning to partition pruning, therefore works on Spark's own nodes.
 */
final class FerroRules(session: SparkSession) extends ColumnarRule {

  override def preColumnarTransitions: Rule[SparkPlan] = plan =>
    if (Settings.Enabled(session.sessionState.conf)) new Replacement(session).of(plan) else plan

  /** Runs even if Ferro is disabled, since a stage below may have finished before it was. */
  override def postColumnarTransitions: Rule[SparkPlan] = _.transformUp {
    case ColumnarToRowExec(child) if FerroRules.isOnGpu(child) =>
      if (isBroadcast(child)) child else GpuColumnarToRow(child)
    case transition: GpuTransition => transition
    // Spark 3.5 gives rows to a node that can give both rows and batches.
    case exchange: Exchange with GpuExec =>
      exchange.mapChildren {
        case ColumnarToRowExec(batches) => batches
        case GpuColumnarToRow(batches) => batches
        case RowToColumnarExec(rows) => GpuRowToColumnar(rows)
        case child => if (child.supportsColumnar) child else GpuRowToColumnar(child)
      }
    case gpu: GpuExec =>
      gpu.mapChildren {
        case RowToColumnarExec(rows) => GpuRowToColumnar(rows)
        case batches => batches
      }
    case script: BaseScriptTransformationExec =>
      script.mapChildren {
        case relay: GpuRelay => relay
        case rows => if (rows.exists(FerroRules.isOnGpu)) GpuRelay(rows) else rows
      }
    case join if join.children.length > 1 =>
      join.mapChildren { child =>
        if (child.supportsColumnar && FerroRules.isOnGpu(child) && isBroadcast(child))
          GpuBroadcastToRows(child)
        else child
      }
  }

  private def isBroadcast(plan: SparkPlan) =
    !plan.isInstanceOf[GpuOperator] && plan.outputPartitioning.isInstanceOf[BroadcastPartitioning]
}

object FerroRules {

  /** Whether a Gpu node gives the output of `plan`, perhaps through AQE's wrappers. */
  def isOnGpu(plan: SparkPlan): Boolean = plan match {
    case stage: QueryStageExec => isOnGpu(stage.plan)
    case read: AQEShuffleReadExec => isOnGpu(read.child)
    case reused: ReusedExchangeExec => isOnGpu(reused.child)
    case other => other.isInstanceOf[GpuExec]
  }
}
