package io.ferro.plan

import org.apache.spark.SparkException
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.command.{DataWritingCommandExec, ExecutedCommandExec}
import org.apache.spark.sql.execution.datasources.WriteFilesExec
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec
import org.apache.spark.sql.execution.ferro.GpuWriteFiles
import org.apache.spark.sql.internal.SQLConf
import org.slf4j.LoggerFactory

import io.ferro.Settings

/** Says why an operator stays on Spark: in the log or, under `strict`, as an error. */
private final class Fallbacks(conf: SQLConf) {
  private val strict = Settings.Strict(conf)

  def report(node: SparkPlan, reason: String): Unit = node match {
    case cache: TableCacheQueryStageExec => report(cache.plan, reason)
    case _ if Fallbacks.computesNothing(node) =>
    case _ if DryRun.isOn => DryRun.tally.foreach(_.onSpark(node, reason))
    case _ =>
      val text = s"Ferro leaves ${node.nodeName.trim} to Spark: $reason"
      if (strict) throw new SparkException(s"$text (an error because ${Settings.Strict.key} is on)")
      LoggerFactory.getLogger("io.ferro").warn(text)
  }
}

private object Fallbacks {

  /** Commands, rows that are in the JVM to begin with, and Spark's own plumbing. */
  private def computesNothing(node: SparkPlan): Boolean = node match {
    case write: WriteFilesExec => !GpuWriteFiles.isParquet(write)
    case _: ExecutedCommandExec | _: DataWritingCommandExec | _: V2CommandExec |
        _: CommandResultExec =>
      true
    case _: LocalTableScanExec | _: RDDScanExec => true
    case _ if node.nodeName == "EmptyRelation" => true
    case _: AdaptiveSparkPlanExec | _: QueryStageExec | _: AQEShuffleReadExec |
        _: ReusedExchangeExec | _: ColumnarToRowTransition | _: RowToColumnarTransition |
        _: WholeStageCodegenExec | _: InputAdapter =>
      true
    case _ => false
  }
}
