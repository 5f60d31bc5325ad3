package io.ferro.plan

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.command.{DataWritingCommandExec, ExecutedCommandExec}
import org.apache.spark.sql.execution.datasources.{SaveIntoDataSourceCommand, WriteFilesExec}
import org.apache.spark.sql.execution.datasources.v2.{
  V1FallbackWriters,
  V2CommandExec,
  V2ExistingTableWriteExec
}
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec

import io.ferro.lower.FallbackLog
import io.ferro.modules.Modules

/** Hears why an operator stays on Spark. */
abstract class Fallbacks {
  protected def left(node: SparkPlan, reason: String): Unit

  final def report(node: SparkPlan, reason: String): Unit = node match {
    case cache: TableCacheQueryStageExec => report(cache.plan, reason)
    case _ if Modules.replacementFor(node).isDefined => left(node, reason)
    case _ if Fallbacks.isSparksWrite(node) => left(node, "only Spark writes to this target")
    case _ => if (!Fallbacks.computesNothing(node) && !Fallbacks.isOfNotes(node)) left(node, reason)
  }
}

object Fallbacks extends AdaptiveSparkPlanHelper {

  def loud(session: SparkSession): Fallbacks = new Fallbacks {
    override protected def left(node: SparkPlan, reason: String): Unit =
      FallbackLog.say(session, s"Ferro leaves ${node.nodeName.trim} to Spark: $reason")
  }

  private def isOfNotes(node: SparkPlan): Boolean =
    find(node)(below => Modules.all.exists(_.takesNotes(below))).isDefined

  /** A write that has no `WriteFiles` to speak for it. The `noop` format writes nothing. */
  private def isSparksWrite(node: SparkPlan): Boolean = node match {
    case _ if Modules.all.exists(_.writesWithin(node)) => false
    case command: DataWritingCommandExec => !command.child.exists(_.isInstanceOf[WriteFilesExec])
    case ExecutedCommandExec(command) => command.isInstanceOf[SaveIntoDataSourceCommand]
    case write: V2ExistingTableWriteExec => !write.write.getClass.getName.contains(".noop.")
    case _ => node.isInstanceOf[V1FallbackWriters]
  }

  /** Commands, rows that are in the JVM to begin with, and Spark's own plumbing. */
  private def computesNothing(node: SparkPlan): Boolean = node match {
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
