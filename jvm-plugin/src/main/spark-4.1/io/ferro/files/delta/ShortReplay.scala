package io.ferro.files.delta

import org.apache.spark.sql.catalyst.dsl.expressions._
import org.apache.spark.sql.catalyst.expressions.{Coalesce, ExtractValue, Literal}
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.delta.DeltaLogFileIndex
import org.apache.spark.sql.delta.ferro.ShortList
import org.apache.spark.sql.delta.sources.DeltaSQLConf.DELTA_SNAPSHOT_PARTITIONS
import org.apache.spark.sql.execution.datasources.{HadoopFsRelation, LogicalRelation}

import io.ferro.conf.Settings

/**
 * Delta replays even a short log in 50 tasks, each of which spends its time on generating code. Here one
 * task replays it. The order of the files decides what a seeded query gives, so they are then sorted as
 * those 50 would have left them.
 */
private object ShortReplay extends Rule[LogicalPlan] {

  override def apply(plan: LogicalPlan): LogicalPlan = plan match {
    case SerializeFromObject(_, replay: MapPartitions)
        if isOurs && isShortLog(replay) && isSnapshots(replay) =>
      plan.collect { case byPath: RepartitionByExpression => byPath.numPartitions } match {
        case Seq(tasks) =>
          val inOne = plan.transformDown { case byPath: RepartitionByExpression =>
            byPath.copy(optNumPartitions = Some(1))
          }
          val path = Coalesce(plan.output.filter(it => Set("add", "remove")(it.name)).map(
            ExtractValue(_, Literal("path"), conf.resolver)))
          val task = HashPartitioning(Seq(path), tasks).partitionIdExpression
          Sort(Seq(task.asc, path.asc), global = false, inOne)
        case _ => plan
      }
    case _ => plan
  }

  private def isOurs = Settings.Enabled(conf) && !conf.contains(DELTA_SNAPSHOT_PARTITIONS.key)

  private def isSnapshots(replay: MapPartitions) =
    replay.func.getClass.getName.startsWith(s"${DeltaScan.Package}.Snapshot$$$$Lambda")

  private def isShortLog(plan: LogicalPlan) = {
    val sizes = plan.collectLeaves().map {
      case LogicalRelation(HadoopFsRelation(log: DeltaLogFileIndex, _, _, _, _, _), _, _, _, _) =>
        Some(log.sizeInBytes)
      case _ => None
    }
    !sizes.contains(None) && sizes.flatten.sum <= ShortList.MostLogBytes
  }
}
