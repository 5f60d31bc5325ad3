package io.ferro.plan

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.plans.physical.BroadcastPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.exchange.Exchange

import io.ferro.conf.Settings
import io.ferro.lower.{
  GpuBroadcastToRows,
  GpuColumnarToRow,
  GpuExec,
  GpuOperator,
  GpuRowToColumnar,
  GpuTransition,
  Observed
}

/**
 * Ferro's two steps around Spark's insertion of row transitions.
 *
 * Under AQE they see one stage at a time, just before it runs. Everything that AQE does earlier,
 * from replanning to partition pruning, therefore works on Spark's own nodes.
 */
final class FerroRules(session: SparkSession) extends ColumnarRule {

  override def preColumnarTransitions: Rule[SparkPlan] = plan => {
    val conf = session.sessionState.conf
    val mode = if (Settings.Strict(conf)) "operator" else Settings.Fallback(conf)
    if (Settings.Enabled(conf)) new Replacement(session, Fallbacks.loud(session), mode).of(plan)
    else plan
  }

  /** Runs even if Ferro is disabled, since a stage below may have finished before it was. */
  override def postColumnarTransitions: Rule[SparkPlan] = _.transformUp {
    case ColumnarToRowExec(child) if GpuExec.gives(child) =>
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
    case join if join.children.length > 1 =>
      join.mapChildren { child =>
        if (child.supportsColumnar && GpuExec.gives(child) && isBroadcast(child))
          GpuBroadcastToRows(child)
        else child
      }
  }

  private def isBroadcast(plan: SparkPlan) =
    !plan.isInstanceOf[GpuOperator] && plan.outputPartitioning.isInstanceOf[BroadcastPartitioning]
}

/** Before AQE cuts a plan into stages, which do not show what is above them. */
object MarkObserved extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan = {
    Observed.mark(plan)
    plan
  }
}
