package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.Literal.{FalseLiteral, TrueLiteral}

/** The rows for which Spark evaluates each child of an expression. */
object Reach {

  /** Whether `conditionsToReach` is exact for a child whose every evaluation counts, as one of `rand` does. */
  def isCertain(e: Expression, position: Int): Boolean = e match {
    case _: TryEval | _: LambdaFunction => false
    case _: DivModLike | _: Pmod if position == 1 => true
    case _ => isListed(e) || e.children.patch(position, Nil, 1).forall(_.foldable)
  }

  /** The positions of the children for which `conditionsToReach` is exact. */
  def evaluationOrder(e: Expression): Seq[Int] = e match {
    case _: TryEval | _: LambdaFunction => Nil
    case _: DivModLike | _: Pmod => Seq(1)
    case _ => if (isListed(e)) e.children.indices else e.children.indices.take(1)
  }

  /** What makes Spark's generated code for `e` go on to the child after `earlier`. */
  def conditionsToReach(e: Expression, earlier: Seq[Expression]): Seq[Expression] = {
    def isTrue(condition: Expression) = Coalesce(Seq(condition, FalseLiteral))
    e match {
      case _: And => earlier.map(left => Coalesce(Seq(left, TrueLiteral)))
      case _: Or => earlier.map(left => Not(isTrue(left)))
      case _: If | _: CaseWhen =>
        earlier.grouped(2).toSeq.map { branch =>
          if (branch.length == 2) Not(isTrue(branch.head)) else isTrue(branch.head)
        }
      case _: Coalesce => earlier.map(IsNull)
      case StopsAtNull() => earlier.filter(_.nullable).map(IsNotNull)
      case _ => Nil
    }
  }

  private def isListed(e: Expression) = e match {
    case _: And | _: Or | _: If | _: CaseWhen | _: Coalesce | EvaluatesAll() | StopsAtNull() => true
    case _ => false
  }

  private object EvaluatesAll {
    def unapply(e: Expression): Boolean = e match {
      case _: EqualNullSafe | _: Greatest | _: Least | _: Concat => true
      case _: CreateNamedStruct | _: CreateArray | _: HashExpression[_] => true
      case _ => false
    }
  }

  private object StopsAtNull {
    def unapply(e: Expression): Boolean = e match {
      case _: EqualNullSafe => false
      case _: BinaryComparison | _: Add | _: Subtract | _: Multiply => true
      case _ => false
    }
  }
}
