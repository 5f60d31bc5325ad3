package io.ferro.cache

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, RowToColumnarExec, SparkPlan}
import org.apache.spark.sql.execution.adaptive.TableCacheQueryStageExec
import org.apache.spark.sql.execution.ferro.cache.CacheSerializer

import io.ferro.conf.Settings
import io.ferro.lower.GpuRowToColumnar

/** What AQE adds to plans that read or fill a cache. These steps enclose `FerroRules`. */
final class CacheRules(session: SparkSession) extends ColumnarRule {
  private def isEnabled = Settings.Enabled(session.sessionState.conf)

  /** A cache's stage has run by now, and all that is left of it is the scan. */
  override def preColumnarTransitions: Rule[SparkPlan] = plan =>
    if (isEnabled) plan.transformUp { case stage: TableCacheQueryStageExec => stage.plan }
    else plan

  /** A cached plan must give batches. If it ends on Spark, its rows are packed as they are. */
  override def postColumnarTransitions: Rule[SparkPlan] = {
    case RowToColumnarExec(rows) if isEnabled && CacheSerializer.canHold(rows.output) =>
      GpuRowToColumnar(rows)
    case plan => plan
  }
}
