package io.ferro.expr

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types._

import io.ferro.expr.Node._
import io.ferro.wire.Unsupported
import io.ferro.wire.Message.variant

object Predicates extends Family("Predicates") {
  rule[And]("AND")(e => and(operands(e): _*))
  rule[Or]("OR")(e => or(operands(e): _*))
  rule[Not]("NOT")(e => not(e.child))
  rule[IsNull]("IS NULL")(e => isNull(e.child))
  rule[IsNotNull]("IS NOT NULL")(e => not(isNull(e.child)))
  rule[IsNaN]("isnan")(e => isNaN(e.child))
  rule[EqualTo]("=, <>")(e => equal(e.left, e.right))
  rule[LessThan]("<")(e => compare("less", e.left, e.right))
  rule[LessThanOrEqual]("<=, BETWEEN")(e => compare("less_or_equal", e.left, e.right))
  rule[GreaterThan](">")(e => compare("greater", e.left, e.right))
  rule[GreaterThanOrEqual](">=")(e => compare("greater_or_equal", e.left, e.right))

  rule[EqualNullSafe]("<=>") { e =>
    let(e.left, e.right)((a, b) => coalesce(equal(a, b), and(isNull(a), isNull(b))))
  }

  rule[In]("IN") { e =>
    val constants = e.list.collect { case Literal(v, t) if t == e.value.dataType => v }
    if (constants.size == e.list.size) inSet(e.value, constants)
    else {
      let(e.value) { value =>
        val matches = e.list.map(equal(value, _))
        caseWhen(isNull(value) -> nullOf(BooleanType))(or(matches: _*))
      }
    }
  }

  rule[InSet]()(e => inSet(e.child, e.hset.toSeq))

  // `DataFrame.na.drop`. Spark stops counting once it has enough.
  rule[AtLeastNNonNulls]() { e =>
    if (!e.children.forall(_.isInstanceOf[BoundReference])) {
      throw Unsupported("counting the nulls among computed values is not supported")
    }
    val present = children(e).map { child =>
      val floating = child.dataType == FloatType || child.dataType == DoubleType
      not(if (floating) or(isNull(child), isNaN(child)) else isNull(child))
    }
    val count = present.foldLeft(int(0))(call("add", IntegerType)(_, _))
    compare("greater_or_equal", count, int(e.n))
  }

  private def isNaN(value: Node): Node =
    coalesce(equal(value, literal(Double.NaN, value.dataType)), boolean(false))

  private def inSet(value: Node, constants: Seq[Any]): Node = {
    // Its answer for null depends on a legacy setting, and the optimizer removes it anyway.
    if (constants.isEmpty) throw Unsupported("an empty IN list is not supported")
    val items = constants.filter(_ != null).map(NestedOrder.equalityKey(_, value.dataType))
    val found = Node(variant("in_set", items), BooleanType, NestedOrder.equalityKey(value))
    if (items.size < constants.size) or(found, nullOf(BooleanType)) else found
  }

  /** The operands of a chain of one operator, from left to right. The chain may be very long. */
  private def operands(chain: Expression): Seq[Node] = {
    val found = Vector.newBuilder[Node]
    val pending = mutable.Stack(chain)
    while (pending.nonEmpty) {
      val e = pending.pop()
      if (e.getClass == chain.getClass) pending.pushAll(e.children.reverse) else found += e
    }
    found.result()
  }
}
