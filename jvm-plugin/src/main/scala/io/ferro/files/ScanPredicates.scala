package io.ferro.files

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.TypeUtils
import org.apache.spark.sql.types._

import io.ferro.lower.Subqueries
import io.ferro.wire.{Message, Types}
import io.ferro.wire.Message.{record, variant}

/**
 * Turns a scan's filters into tests on the statistics of row groups or stripes. The filter above still sees every row,
 * so a test may be looser than its filter, or be left out.
 */
final class ScanPredicates(
    columns: Seq[Attribute],
    pushes: DataType => Boolean = _ => true,
    pushesLists: Boolean = true) {

  def of(filters: Seq[Expression]): Seq[Message] = filters
    .filter(ScanPredicates.height(_) <= ScanPredicates.MaxHeight)
    .map(Subqueries.withResults)
    .flatMap(translate)

  private def translate(filter: Expression): Option[Message] = filter match {
    case And(left, right) =>
      Some(Seq(left, right).flatMap(translate)).filter(_.nonEmpty).map(variant("and", _))
    case Or(left, right) =>
      for (l <- translate(left); r <- translate(right)) yield variant("or", Seq(l, r))
    case IsNull(Column(column)) => Some(variant("is_null", column))
    case IsNotNull(Column(column)) => Some(variant("is_not_null", column))
    case Equality(Column(column), Value(value)) => oneOf(column, Seq(value))
    case Equality(Value(value), Column(column)) => oneOf(column, Seq(value))
    case AtMost(Column(column), Value(value)) => between(column, None, Some(value))
    case AtMost(Value(value), Column(column)) => between(column, Some(value), None)
    case _: In | _: InSet if !pushesLists => None
    case In(Column(column), list) if list.forall(_.isInstanceOf[Literal]) =>
      oneOf(column, list.map(_.eval()).filter(_ != null))
    case InSet(Column(column), set) => oneOf(column, set.toSeq.filter(_ != null))
    case _ => None
  }

  private def oneOf(column: Int, values: Seq[Any]): Option[Message] =
    if (values.length > ScanPredicates.MaxAlternatives) {
      val order = TypeUtils.getInterpretedOrdering(columns(column).dataType)
      between(column, Some(values.min(order)), Some(values.max(order)))
    } else {
      val tests = values.flatMap(value => between(column, Some(value), Some(value)))
      Option.when(tests.nonEmpty)(variant("or", tests))
    }

  private def between(column: Int, min: Option[Any], max: Option[Any]): Option[Message] =
    columns(column).dataType match {
      // Statistics leave NaN out, but for Spark it is the greatest value.
      case FloatType | DoubleType => None
      case nested if Types.isNested(nested) => None
      case dataType =>
        def scalar(value: Option[Any]) = value.map(Types.scalar(_, dataType))
        Some(record("between", "column" -> column, "min" -> scalar(min), "max" -> scalar(max)))
    }

  private object Column {
    def unapply(attribute: Attribute): Option[Int] =
      Some(columns.indexWhere(_.exprId == attribute.exprId)).filter(_ >= 0).filter(_ =>
        pushes(attribute.dataType))
  }

  private object Value {
    def unapply(literal: Literal): Option[Any] = Option(literal.value)
  }

  /** The smaller side and the greater side of an inequality. */
  private object AtMost {
    def unapply(comparison: BinaryComparison): Option[(Expression, Expression)] = comparison match {
      case _: LessThan | _: LessThanOrEqual => Some((comparison.left, comparison.right))
      case _: GreaterThan | _: GreaterThanOrEqual => Some((comparison.right, comparison.left))
      case _ => None
    }
  }
}

private object ScanPredicates {

  /** A longer `IN` list is tested as one range. */
  private val MaxAlternatives = 32

  /** A deeper filter is not pushed, which keeps the plan within the native limit on nesting. */
  private val MaxHeight = 64

  private def height(e: Expression): Int = 1 + e.children.map(height).maxOption.getOrElse(0)
}
