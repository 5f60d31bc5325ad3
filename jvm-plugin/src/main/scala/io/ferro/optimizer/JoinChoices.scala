package io.ferro.optimizer

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer.JoinSelectionHelper
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.plans.logical.statsEstimation.EstimationUtils
import org.apache.spark.sql.execution.ferro.broadcast.Repeatable
import org.apache.spark.sql.internal.SQLConf

import io.ferro.expr.Translator
import io.ferro.lower.LazyColumns
import io.ferro.wire.{Types, Unsupported}

/**
 * Estimates the sizes of joins' inputs, and picks the ones to broadcast.
 *
 * Without column statistics Spark takes a join to be as large as the product of its sides. Here, one
 * with a dimension is no larger than its other side. A wrong guess costs only time, since a broadcast
 * that does not fit is split.
 */
private final class JoinChoices(
    query: LogicalPlan,
    broadcastLimit: Long,
    executors: Int,
    conf: SQLConf)
    extends JoinSelectionHelper
    with PredicateHelper {
  import JoinChoices._

  private val pruningKeys = query.flatMap(_.expressions.flatMap(_.collect {
    case pruning: DynamicPruningSubquery => AttributeSet(pruning.buildKeys)
  }))

  /** As Spark estimates sizes: the bytes in files, scaled to the columns that are kept. */
  def bytes(plan: LogicalPlan): BigInt = rows(plan) * rowBytes(plan)

  def sparkBroadcasts(plan: LogicalPlan): Boolean = canBroadcastBySize(plan, conf)

  /** A small table with a filter that is more than a test for null. */
  def isSelectiveDimension(plan: LogicalPlan): Boolean = isDimension(plan) && plan.exists {
    case Filter(condition, _) =>
      splitConjunctivePredicates(condition).exists(!_.isInstanceOf[IsNotNull])
    case _ => false
  }

  /** Whether the user left the join to the planner, and Ferro can run it as a hash join. */
  def isFreeToChange(join: Join): Boolean =
    !hasUserHint(join) && isEquiJoin(join) && {
      val columns = join.left.output ++ join.right.output
      try {
        columns.foreach(column => Types.translate(column.dataType))
        join.condition.foreach(c =>
          Translator.translateWholly(BindReferences.bindReference(c, columns)))
        true
      } catch { case Unsupported(_) => false }
    }

  def withLargeBroadcasts(plan: LogicalPlan): LogicalPlan = plan match {
    case join: Join if join.hint == JoinHint.NONE && !isBroadcastAlready(join) =>
      def suits(side: LogicalPlan, other: LogicalPlan) =
        bytes(side) <= broadcastLimit && bytes(side) * LeastRatio.max(executors) <= bytes(other) &&
          (bytes(side) <= conf.autoBroadcastJoinThreshold || Repeatable.mayBeShuffled(Some(side)))
      val hint =
        if (canBuildBroadcastRight(join.joinType) && suits(join.right, join.left)) BroadcastRight
        else if (canBuildBroadcastLeft(join.joinType) && suits(join.left, join.right)) BroadcastLeft
        else JoinHint.NONE
      val hinted =
        if (hint != JoinHint.NONE && isFreeToChange(join)) join.copy(hint = hint) else join
      changeInputs(hinted)(withLargeBroadcasts)
    case _ => changeInputs(plan)(withLargeBroadcasts)
  }

  /**
   * Partition pruning finds a broadcast by its plan, which must therefore stay as it is. All else
   * changes, since equal subplans must stay equal to be reused.
   */
  def changeInputs(plan: LogicalPlan)(change: LogicalPlan => LogicalPlan): LogicalPlan =
    plan match {
      case join: Join =>
        def prunes(side: LogicalPlan) =
          pruningKeys.exists(_.subsetOf(side.outputSet)) && (hasUserHint(join) || sparkBroadcasts(
            side))
        join.mapChildren(side => if (prunes(side)) side else change(side))
      case _ => plan.mapChildren(change)
    }

  private def isBroadcastAlready(join: Join) =
    (canBuildBroadcastRight(join.joinType) && sparkBroadcasts(join.right)) ||
      (canBuildBroadcastLeft(join.joinType) && sparkBroadcasts(join.left))

  private def isEquiJoin(join: Join) = ExtractEquiJoinKeys.unapply(join).isDefined

  private def isDimension(plan: LogicalPlan): Boolean = {
    def isOneTable(node: LogicalPlan): Boolean = node match {
      case _: Project | _: Filter => isOneTable(node.children.head)
      case _ => node.children.isEmpty
    }
    isOneTable(plan) &&
    (sparkBroadcasts(plan) || plan.stats.sizeInBytes <= broadcastLimit.min(MaxDimensionBytes))
  }

  private def rowBytes(plan: LogicalPlan) = EstimationUtils.getSizePerRow(plan.output)

  private def rows(plan: LogicalPlan): BigInt = plan match {
    case _: Project | _: Filter | _: Sort | _: Window => rows(plan.children.head)
    case aggregate: Aggregate if aggregate.groupingExpressions.nonEmpty => rows(aggregate.child)
    case union: Union => union.children.map(rows).sum
    case Join(left, _, LeftSemi | LeftAnti | _: ExistenceJoin, _, _) => rows(left)
    case join @ Join(left, right, Inner | LeftOuter, _, _) if isEquiJoin(join) =>
      val (leftRows, rightRows) = (rows(left), rows(right))
      def narrowed(facts: BigInt, dimension: LogicalPlan) =
        if (join.joinType == Inner && isSelectiveDimension(dimension)) facts / Selectivity
        else facts
      if (isDimension(right) && rightRows <= leftRows) narrowed(leftRows, right)
      else if (isDimension(left) && leftRows <= rightRows) narrowed(rightRows, left)
      else if (isDimension(left) || isDimension(right)) leftRows.max(rightRows)
      else leftRows * rightRows + leftRows
    case _ => plan.stats.sizeInBytes / rowBytes(plan) + 1
  }
}

private object JoinChoices {
  private val MaxDimensionBytes = 64L << 20

  /** A selective dimension is taken to keep one row in this many. */
  private val Selectivity = 4

  /**
   * Sides of more equal sizes are shuffled, which also partitions them for the joins above. So they are if
   * a copy for each executor would come to more than the other side.
   */
  private val LeastRatio = 3

  private val Ours = LazyColumns.OwnBroadcast
  val BroadcastLeft: JoinHint = JoinHint(Ours, None)
  val BroadcastRight: JoinHint = JoinHint(None, Ours)

  def hasUserHint(join: Join): Boolean =
    Seq(join.hint.leftHint, join.hint.rightHint).exists(hint => hint.isDefined && (hint ne Ours))
}
