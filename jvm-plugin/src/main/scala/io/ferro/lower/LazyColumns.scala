package io.ferro.lower

import org.apache.spark.sql.catalyst.expressions.LeafExpression
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.catalyst.optimizer.BuildLeft
import org.apache.spark.sql.catalyst.plans.logical.{BROADCAST, HintInfo, Join}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.aggregate.HashAggregateExec
import org.apache.spark.sql.execution.joins.{BroadcastHashJoinExec, BroadcastNestedLoopJoinExec}

import io.ferro.expr.Failures

/** Where Spark's generated code leaves a column to be computed by the operator that first reads it. */
object LazyColumns {

  /** Marks the broadcasts that Ferro chooses. Spark would shuffle there, and so compute all columns. */
  val OwnBroadcast: Option[HintInfo] = Some(HintInfo(Some(BROADCAST)))

  /** The child whose columns `node` takes uncomputed, and passes on so unless it reads them. */
  def source(node: SparkPlan): Option[SparkPlan] = Some(node).filter(isGenerated).collect {
    case _: ProjectExec | _: FilterExec | _: SampleExec | _: BaseLimitExec =>
      node.children.head
    case join: BroadcastHashJoinExec if !isOwnChoice(join) =>
      if (join.buildSide == BuildLeft) join.right else join.left
    case join: BroadcastNestedLoopJoinExec =>
      if (join.buildSide == BuildLeft) join.right else join.left
  }

  /** Whether `node` leaves a column uncomputed that may fail. */
  def mayFail(node: SparkPlan): Boolean =
    source(node).exists(mayFail) || (isGenerated(node) && (node match {
      case project: ProjectExec =>
        project.projectList.exists(e => e.deterministic && Failures.mayFail(e))
      case aggregate: HashAggregateExec => aggregate.resultExpressions.exists(Failures.mayFail)
      case _ => false
    }))

  def isGenerated(node: SparkPlan): Boolean = node match {
    case code: CodegenSupport => node.conf.wholeStageEnabled && code.supportCodegen
    case _ => false
  }

  /** The same, but also false for the wide rows and the functions that keep a node out of a stage's code. */
  def isInStage(node: SparkPlan): Boolean = isGenerated(node) &&
    !node.expressions.exists(_.exists(e =>
      e.isInstanceOf[CodegenFallback] && !e.isInstanceOf[LeafExpression])) &&
    !(node +: node.children).exists(it =>
      WholeStageCodegenExec.isTooManyFields(node.conf, it.schema))

  private def isOwnChoice(join: SparkPlan) = join.logicalLink.exists {
    case logical: Join =>
      Seq(logical.hint.leftHint, logical.hint.rightHint).exists(_ eq OwnBroadcast)
    case _ => false
  }
}
