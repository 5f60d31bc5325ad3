package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions._

import io.ferro.expr.Failures
import io.ferro.lower.{Fusion, Table}
import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.{fromBoolean, struct}

/** Finds the inequalities by which a join can skip most pairs. */
private object Bands extends PredicateHelper {

  private final case class Inequality(
      conjunct: Expression,
      left: Expression,
      right: Expression,
      leftIsLower: Boolean,
      isStrict: Boolean)

  /** A `Band`, unless there is no inequality, or a pair that it skips could fail. */
  def of(condition: Expression, left: Table, right: Table, fusion: Fusion): Option[Message] = {
    val conjuncts = splitConjunctivePredicates(condition)
    val found =
      conjuncts.flatMap(inequality(_, AttributeSet(left.columns), AttributeSet(right.columns)))
    // Two that face each other bound the partners on both ends.
    val chosen =
      found.take(1) ++ found.drop(1).sortBy(_.leftIsLower == found.head.leftIsLower).take(1)
    val others = conjuncts.diff(chosen.map(_.conjunct))
    try Option.when(chosen.nonEmpty && !others.exists(Failures.mayFail))(struct(
        "left" -> fusion.expressions(chosen.map(_.left), left.columns, wholly = true),
        "right" -> fusion.expressions(chosen.map(_.right), right.columns, wholly = true),
        "left_is_lower" -> chosen.map(it => fromBoolean(it.leftIsLower)),
        "is_strict" -> chosen.map(it => fromBoolean(it.isStrict))
      ))
    catch { case Unsupported(_) => None }
  }

  private def inequality(conjunct: Expression, left: AttributeSet, right: AttributeSet) = {
    def isOf(side: AttributeSet, value: Expression) =
      value.references.nonEmpty && value.references.subsetOf(side)
    def between(lower: Expression, upper: Expression, isStrict: Boolean) =
      if (Types.isNested(lower.dataType)) None
      else if (isOf(left, lower) && isOf(right, upper))
        Some(Inequality(conjunct, lower, upper, leftIsLower = true, isStrict))
      else Option.when(isOf(right, lower) && isOf(left, upper))(Inequality(
        conjunct,
        upper,
        lower,
        leftIsLower = false,
        isStrict))
    conjunct match {
      case LessThan(a, b) => between(a, b, isStrict = true)
      case LessThanOrEqual(a, b) => between(a, b, isStrict = false)
      case GreaterThan(a, b) => between(b, a, isStrict = true)
      case GreaterThanOrEqual(a, b) => between(b, a, isStrict = false)
      case _ => None
    }
  }
}
