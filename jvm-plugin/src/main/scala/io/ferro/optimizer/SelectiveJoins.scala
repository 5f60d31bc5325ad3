package io.ferro.optimizer

import org.apache.spark.sql.catalyst.expressions.{
  Attribute,
  AttributeMap,
  AttributeSet,
  DynamicPruning,
  Expression,
  PredicateHelper
}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.catalyst.plans.logical._

import io.ferro.expr.Failures.mayFail
import io.ferro.optimizer.JoinChoices.{BroadcastRight, hasUserHint}

/**
 * Moves an inner join with a small, filtered table below the joins and unions that do not need its columns, so
 * that they and their exchanges see only the rows that it keeps.
 *
 * Neither the join that moves nor anything that it passes can fail, so no error is added or hidden.
 */
private final class SelectiveJoins(choices: JoinChoices) extends PredicateHelper {

  def pushDown(plan: LogicalPlan): LogicalPlan =
    choices.changeInputs(plan)(pushDown) match {
      case join @ Join(left, right, Inner, Some(condition), JoinHint.NONE)
          if !mayFail(condition) =>
        Seq((left, right), (right, left)).iterator
          .filter { case (_, dimension) => choices.isSelectiveDimension(dimension) }
          .flatMap { case (facts, dimension) => new Move(dimension, condition).below(facts) }
          .find(_ => choices.isFreeToChange(join))
          .fold[LogicalPlan](join)(Project(join.output, _))
      case other => other
    }

  private final class Move(dimension: LogicalPlan, condition: Expression) {
    private val keys: AttributeSet = condition.references -- dimension.outputSet

    /** `plan` with the dimension's columns, if the dimension gets below some join or union in it. */
    def below(plan: LogicalPlan): Option[LogicalPlan] = plan match {
      case _ if plan.expressions.flatMap(splitConjunctivePredicates).exists(blocks) => None
      case Project(list, child) if hasKeys(child) =>
        below(child).map(Project(list ++ dimension.output, _))
      case Filter(test, child) => below(child).map(Filter(test, _))
      case union: Union if isLarge(union) =>
        Some(union.copy(children = union.children.map(within(union, _))))
      case join: Join if !hasUserHint(join) =>
        if (hasKeys(join.left) && keepsRowsOfLeft(join.joinType))
          into(join, join.left, join.right).map(left => join.copy(left = left))
        else if (hasKeys(join.right) && keepsRowsOfRight(join.joinType))
          into(join, join.right, join.left).map(right => join.copy(right = right))
        else None
      case _ => None
    }

    /** Passing only another selective dimension gains nothing: the scan orders their tests. */
    private def into(join: Join, side: LogicalPlan, other: LogicalPlan) =
      if (!isLarge(side)) None
      else
        below(side).orElse {
          Option.unless(join.joinType == Inner && choices.isSelectiveDimension(other)) {
            Join(side, dimension, Inner, Some(condition), BroadcastRight)
          }
        }

    /** A join's keys reach only the scans of its own native plan, and each branch of a union is another. */
    private def within(union: Union, branch: LogicalPlan): LogicalPlan = {
      val own = AttributeMap(union.output.zip(branch.output))
      val test = condition.transform { case key: Attribute => own.getOrElse(key, key) }
      val joined = new Move(dimension, test).below(branch).getOrElse(Join(
        branch,
        dimension,
        Inner,
        Some(test),
        BroadcastRight))
      Project(branch.output ++ dimension.output, joined)
    }

    private def isLarge(side: LogicalPlan) =
      !choices.sparkBroadcasts(side) && choices.bytes(side) >= 2 * choices.bytes(dimension)

    private def hasKeys(plan: LogicalPlan) = keys.subsetOf(plan.outputSet)
  }

  private def blocks(e: Expression) = !e.isInstanceOf[DynamicPruning] && mayFail(e)

  /** Whether each output row has the values of one left row, and depends on no other. */
  private def keepsRowsOfLeft(joinType: JoinType) = joinType match {
    case _: InnerLike | LeftOuter | LeftSemi | LeftAnti | _: ExistenceJoin => true
    case _ => false
  }

  private def keepsRowsOfRight(joinType: JoinType) =
    joinType.isInstanceOf[InnerLike] || joinType == RightOuter
}
