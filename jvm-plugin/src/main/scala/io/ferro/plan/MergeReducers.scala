package io.ferro.plan

import scala.util.Try

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.expressions.{
  Attribute,
  Expression,
  JsonToStructs,
  PlanExpression,
  UserDefinedExpression
}
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive._
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.{
  InsertIntoHadoopFsRelationCommand,
  WriteFilesExec
}
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleOrigin}
import org.apache.spark.sql.execution.ferro.files.{GpuWriteFiles, OwnWriteCommand}
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.internal.SQLConf

import io.ferro.conf.Settings
import io.ferro.expr.Translator
import io.ferro.lower.GpuExec
import io.ferro.modules.Modules
import io.ferro.operators.CoreOperators
import io.ferro.runtime.Capacity

/**
 * Coalesces the shuffle reads of a stage that Ferro runs further than AQE did, to suit [[Capacity]].
 * AQE discards the result of such a rule if it breaks a distribution that an operator needs.
 */
final class MergeReducers(session: SparkSession) extends AQEShuffleReadRule {
  import MergeReducers._

  override def conf: SQLConf = session.sessionState.conf

  override protected def supportedShuffleOrigins: Seq[ShuffleOrigin] = Seq(ENSURE_REQUIREMENTS)

  override def apply(plan: SparkPlan): SparkPlan = {
    val applies = Settings.Enabled(conf) && conf.coalesceShufflePartitionsEnabled &&
      !UserSettings.exists(conf.contains) && !plan.exists(needsSmallTasks)
    val merged = if (applies) groups(plan).flatMap(merge).toMap else Map.empty[Int, SparkPlan]
    def rewrite(node: SparkPlan): SparkPlan = node match {
      case Read(read) => merged.getOrElse(read.stage.id, node)
      case _ => node.mapChildren(rewrite)
    }
    if (merged.isEmpty) plan else rewrite(plan)
  }

  /** The new read for each stage id of a group, unless that would be no fewer tasks. */
  private def merge(group: Seq[Read]): Seq[(Int, SparkPlan)] = {
    val first = group.head
    val reducers = first.stage.shuffle.numPartitions
    val isOurs = group.map(_.stage).forall { stage =>
      GpuExec.gives(stage) && isSupported(stage.shuffle) &&
      stage.shuffle.numPartitions == reducers
    }
    val tasks =
      Capacity.current.reduceTasks(
        group.map(_.bytes.sum).sum,
        session.sparkContext.defaultParallelism)
    val mappers = first.stage.shuffle.numMappers

    if (!isOurs || tasks >= first.specs.fold(reducers)(_.length)) Nil
    else if (group.forall(_.readsWholeReducers)) {
      val ranges = cut(group.map(_.bytes.toSeq).transpose.map(_.sum), tasks)
      group.map { read =>
        read.as(ranges.map { case (start, end) =>
          CoalescedPartitionSpec(start, end, read.bytes.slice(start, end).sum)
        })
      }
    } else if (group.length == 1 && first.isLocal && tasks <= mappers) {
      val ranges = cut(Seq.fill(mappers)(1L), tasks)
      Seq(first.as(ranges.map { case (a, b) => CoalescedMapperPartitionSpec(a, b, reducers) }))
    } else Nil
  }
}

private object MergeReducers {
  private val UserSettings = Seq(
    SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES,
    SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE,
    SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_NUM,
    SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST
  ).map(_.key)

  private final class Read(
      val stage: ShuffleQueryStageExec,
      val specs: Option[Seq[ShufflePartitionSpec]]) {

    lazy val bytes: Array[Long] =
      stage.mapStats.fold(new Array[Long](stage.shuffle.numPartitions))(_.bytesByPartitionId)

    def readsWholeReducers: Boolean = specs.forall(_.forall(_.isInstanceOf[CoalescedPartitionSpec]))

    def isLocal: Boolean = specs.exists(_.forall {
      case _: PartialMapperPartitionSpec | _: CoalescedMapperPartitionSpec => true
      case _ => false
    })

    def as(newSpecs: Seq[ShufflePartitionSpec]): (Int, SparkPlan) =
      stage.id -> AQEShuffleReadExec(stage, newSpecs)
  }

  private object Read {
    def unapply(plan: SparkPlan): Option[Read] = plan match {
      case stage: ShuffleQueryStageExec => Some(new Read(stage, None))
      case AQEShuffleReadExec(stage: ShuffleQueryStageExec, specs) =>
        Some(new Read(stage, Some(specs)))
      case _ => None
    }
  }

  /** Work on Spark, or a join whose work the size of its input says little about. */
  private def needsSmallTasks(node: SparkPlan) = node match {
    case DataWritingCommandExec(
          _: InsertIntoHadoopFsRelationCommand | _: OwnWriteCommand,
          _: WriteFilesExec) => false
    case write: WriteFilesExec => Try(GpuWriteFiles.replacing(write, Modules.sinks)).isFailure
    case _: BroadcastNestedLoopJoinExec | _: CartesianProductExec => true
    case _: QueryStageExec | _: AQEShuffleReadExec => false
    case _ if computed(node).exists(_.exists(isLeftToSpark)) => true
    case _ =>
      (Modules.operatorFor(node).isEmpty && Modules.replacementFor(node).isEmpty) ||
      node.expressions.exists(_.exists(_.isInstanceOf[UserDefinedExpression]))
  }

  private def computed(node: SparkPlan): Seq[Expression] = node match {
    case _: ProjectExec | _: FilterExec => node.expressions
    case aggregate: BaseAggregateExec =>
      aggregate.resultExpressions ++ aggregate.aggregateExpressions.flatMap(
        _.aggregateFunction.children)
    case _ => Nil
  }

  private def isLeftToSpark(e: Expression) = e match {
    case _: Attribute | _: PlanExpression[_] => false
    case _: JsonToStructs => true // If the documents do not fit the schema.
    case _ => !Translator.hasRule(e) && !CoreOperators.isCounter(e)
  }

  /** The sets of reads whose partitions are zipped, and so must be merged alike. */
  private def groups(plan: SparkPlan): Seq[Seq[Read]] = plan match {
    case Read(read) => Seq(Seq(read))
    case _: BroadcastHashJoinExec => plan.children.flatMap(groups)
    case _: UnionExec if plan.outputPartitioning.isInstanceOf[UnknownPartitioning] =>
      plan.children.flatMap(groups)
    case _ if plan.children.length < 2 => plan.children.flatMap(groups)
    case _ =>
      val inputs = partitionedInputs(plan)
      if (inputs.forall(_.isDefined)) Seq(inputs.flatten) else Nil
  }

  private def partitionedInputs(plan: SparkPlan): Seq[Option[Read]] = plan match {
    case Read(read) => Seq(Some(read))
    case _: BroadcastQueryStageExec => Nil
    case _ if plan.children.isEmpty => Seq(None)
    case _ => plan.children.flatMap(partitionedInputs)
  }

  /** At most `count` ranges that cover `sizes`, with about equal sums. */
  private def cut(sizes: Seq[Long], count: Int): Seq[(Int, Int)] = {
    val before = sizes.scanLeft(0L)(_ + _).toArray
    val inner = (1 until count).map(i => before.indexWhere(_ >= before.last.toDouble * i / count))
    val edges = (0 +: inner :+ sizes.length).distinct
    edges.zip(edges.tail)
  }
}
