package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import io.ferro.expr.Nested._
import io.ferro.expr.NestedOrder.{equalIndices, normalized, sortedIndices}
import io.ferro.expr.Node._
import io.ferro.wire.{Types, Unsupported}

/** Functions that compare the elements of arrays. None takes more than the time of a sort. */
object ArraySets extends Family("Arrays: order and sets") {
  rule[ArrayContains]("array_contains, map_contains_key") { e =>
    unlessNull(e.left, e.right) { (a, item) =>
      or(contains(a, item), and(hasNull(a), nullOf(BooleanType)))
    }
  }

  rule[ArrayPosition]("array_position") { e =>
    unlessNull(e.left, e.right)((a, item) => plus(find(a, item), int(1)))
  }

  rule[ArrayRemove]("array_remove") { e =>
    unlessNull(e.left, e.right) { (a, item) =>
      filter(a)((other, _) => coalesce(not(equal(other, item)), boolean(true)))
    }
  }

  rule[ArrayMin]("array_min")(extreme("least"))
  rule[ArrayMax]("array_max")(extreme("greatest"))

  rule[SortArray]("sort_array") {
    case SortArray(Distinct(array), ascending @ Literal(true | false, _)) =>
      sortedSet(array, not(ascending), nullsFirst = ascending)
    case e => unlessNull(e.base, e.ascendingOrder) { (a, ascending) =>
        // Generated code has Java sort numbers without nulls upwards, which puts -0.0 first.
        val byJava = !e.dataType.asInstanceOf[ArrayType].containsNull &&
          e.ascendingOrder == Literal.TrueLiteral && !Lambdas.isInterpreted
        take(a, sortedIndices(a, not(ascending), nullsFirst = ascending, signedZeros = byJava))
      }
  }

  rule[ArraySort]("array_sort", "Not with a comparator.") { e =>
    if (!isDefaultComparator(e.function)) throw Unsupported("array_sort has a comparator")
    e.argument match {
      case Distinct(array) => sortedSet(array)
      case array => let(array)(a => take(a, sortedIndices(a, nullsFirst = boolean(false))))
    }
  }

  rule[ArrayDistinct]("array_distinct") {
    case Distinct(SortArray(array, ascending @ Literal(true | false, _))) =>
      sortedSet(array, not(ascending), nullsFirst = ascending)
    case Distinct(sort: ArraySort) if isDefaultComparator(sort.function) => sortedSet(sort.argument)
    case e => normalized(distinct(e.child))
  }

  rule[ArrayUnion]("array_union") { e =>
    unlessNull(e.left, e.right)((a, b) => normalized(distinct(concat(a, b))))
  }

  rule[ArrayIntersect]("array_intersect")(distinctWhere(inRight => inRight))
  rule[ArrayExcept]("array_except")(distinctWhere(not))

  rule[ArraysOverlap]("arrays_overlap") { e =>
    unlessNull(e.left, e.right) { (a, b) =>
      val shares = let(indicesIn(b, a)) { found =>
        loop(boolean(false), size(a)) { (i, any) =>
          or(any, not(or(isNull(element(a, i)), isNull(element(found, i)))))
        }
      }
      val mayShare = and(less(int(0), size(a)), less(int(0), size(b)), or(hasNull(a), hasNull(b)))
      or(shares, and(mayShare, nullOf(BooleanType)))
    }
  }

  /** For each of `items`, the index of its first equal in `array`, or null. Both are variables. */
  private[expr] def indicesIn(array: Node, items: Node): Node =
    let(equalIndices(concat(array, items)), size(array)) { (first, n) =>
      tabulate(size(items)) { i =>
        let(element(first, plus(n, i)))(at => caseWhen(less(at, n) -> at)(nullOf(IntegerType)))
      }
    }

  /** The first of each set of equal elements, if `keep` accepts its index. */
  private[expr] def distinct(array: Node, keep: Node => Node = _ => boolean(true)): Node =
    let(array) { a =>
      let(equalIndices(a))(first => filter(a)((_, i) => and(equal(element(first, i), i), keep(i))))
    }

  /** `array_distinct` of flat elements that are the same if they are equal, unlike floats. */
  private object Distinct {
    def unapply(e: ArrayDistinct): Option[Expression] = e.dataType match {
      case ArrayType(FloatType | DoubleType, _) => None
      case ArrayType(element, _) => Option.when(!Types.isNested(element))(e.child)
    }
  }

  /** Sorting and dropping repeats, in either order, with one sort and one copy. */
  private def sortedSet(
      array: Node,
      descending: Node = boolean(false),
      nullsFirst: Node = boolean(false)): Node = let(array) { a =>
    let(sortedIndices(a, descending, nullsFirst)) { order =>
      def at(place: Node) = element(a, element(order, place))
      def repeats(place: Node) = let(at(place), at(minus(place, int(1)))) { (item, before) =>
        coalesce(equal(item, before), and(isNull(item), isNull(before), less(int(0), place)))
      }
      tabulateIf(size(a))(place => not(repeats(place)))(at)
    }
  }

  /** `keep` is told whether the right array has the element too. */
  private def distinctWhere(keep: Node => Node)(e: BinaryExpression): Node =
    unlessNull(e.left, e.right) { (a, b) =>
      let(indicesIn(b, a)) { found =>
        normalized(distinct(a, i => keep(not(isNull(element(found, i))))))
      }
    }

  private def extreme(which: String)(e: UnaryExpression): Node =
    foldElements(e.child, nullOf(e.dataType))((best, x) => fold(which, e.dataType, Seq(best, x)))

  /** The optimizer takes out the tests for null if no element can be. */
  private def isDefaultComparator(function: Expression): Boolean = function match {
    case LambdaFunction(body, Seq(a, b), _) =>
      val byValue = If(LessThan(a, b), Literal(-1), If(GreaterThan(a, b), Literal(1), Literal(0)))
      body == ArraySort.comparator(a, b) || (!a.nullable && body == byValue)
    case _ => false
  }
}
