package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.DateTimeConstants.MICROS_PER_DAY
import org.apache.spark.sql.types._

import io.ferro.expr.Nested._
import io.ferro.expr.Node._
import io.ferro.wire.{Types, Unsupported}
import io.ferro.wire.Message.variant

/** Making arrays, reading them and rearranging them. [[ArraySets]] compares their elements. */
object Arrays extends Family("Arrays") {
  private val SequenceLimits =
    "The step of dates must be a constant number of days, and that of timestamps less than a day."

  rule[CreateArray]("array")(e => arrayOf(e.dataType.elementType, children(e)))

  rule[Size]("size, cardinality, array_size") { e =>
    val count = size(if (e.child.dataType.isInstanceOf[MapType]) keys(e.child) else e.child)
    if (e.legacySizeOfNull) coalesce(count, int(-1)) else count
  }

  rule[GetArrayItem]("a[i], get") { e =>
    val index = convert(e.ordinal, IntegerType, OnError.Wrap)
    if (!e.failOnError) element(e.child, index)
    else unlessNull(e.child, index)(elementOr(_, _, raise(e.dataType)))
  }

  rule[ElementAt]("element_at, try_element_at") { e =>
    if (e.left.dataType.isInstanceOf[MapType]) Maps.lookUp(e.left, e.right)
    else {
      val outside =
        if (e.failOnError) raise(e.dataType)
        else e.defaultValueOutOfBound.fold(nullOf(e.dataType))(translated)
      unlessNull(e.left, e.right)((a, at) => let(indexOf(at, size(a)))(elementOr(a, _, outside)))
    }
  }

  rule[Slice]("slice") { e =>
    unlessNull(e.x, e.start, e.length) { (a, start, length) =>
      let(indexOf(start, size(a))) { first =>
        val fitting = fold("least", LongType, Seq(length, minus(size(a), first)))
        val count =
          caseWhen(less(length, int(0)) -> raise(LongType), less(first, int(0)) -> long(0))(fitting)
        tabulate(count)(i => element(a, plus(first, i)))
      }
    }
  }

  rule[ArrayInsert]("array_insert, array_append, array_prepend") { e =>
    unlessNull(e.srcArrayExpr, e.posExpr) { (a, position) =>
      val end = plus(size(a), int(if (e.legacyNegativeIndex) 0 else 1))
      let(e.itemExpr, indexOf(position, end))(insert(a, _, _))
    }
  }

  rule[ArrayRepeat]("array_repeat")(e => let(e.left)(item => tabulate(e.right)(_ => item)))
  rule[Flatten]("flatten")(e => flatten(e.child))

  rule[ArraysZip]("arrays_zip") { e =>
    val struct = e.dataType.asInstanceOf[ArrayType].elementType
    unlessAnyNull(children(e)) { arrays =>
      val longest = fold("greatest", IntegerType, int(0) +: arrays.map(size))
      tabulate(longest)(i => structOf(struct, arrays.map(element(_, i))))
    }
  }

  rule[ArrayJoin]("array_join") { e =>
    e.nullReplacement.fold(join(e.array, e.delimiter)) { replacement =>
      unlessNull(replacement)(r => join(transform(e.array)((s, _) => coalesce(s, r)), e.delimiter))
    }
  }

  rule[Sequence]("sequence", SequenceLimits) { e =>
    val item = e.dataType.elementType
    unlessNull(e.start, e.stop) { (start, stop) =>
      unlessNull(stepOf(e).getOrElse(caseWhen(less(stop, start) -> int(-1))(int(1)))) { step =>
        tabulate(countSteps(start, stop, step)) { i =>
          call("add", item, OnError.Wrap)(start, call("multiply", LongType, OnError.Wrap)(step, i))
        }
      }
    }
  }

  /** Spark's `concat`, of arrays. */
  private[expr] def concatenated(e: Concat): Node = unlessAnyNull(children(e))(concat(_: _*))

  /** Spark's `concat_ws`, of strings and arrays of them. It skips an array that is null. */
  private[expr] def joined(separator: Node, parts: Seq[Expression]): Node = {
    val arrays = parts.map(translated).map {
      case array if Types.isNested(array.dataType) => coalesce(array, arrayOf(StringType, Nil))
      case part => arrayOf(StringType, Seq(part))
    }
    let(separator)(join(if (arrays.length == 1) arrays.head else concat(arrays: _*), _))
  }

  /** Spark's `reverse`, of an array. */
  private[expr] def reversed(array: Node): Node =
    let(array)(a => tabulate(size(a))(i => element(a, minus(size(a), plus(i, int(1))))))

  /** A position counts from 1, or back from `end` if it is negative. Zero is an error. */
  private def indexOf(position: Node, end: Node): Node = caseWhen(
    less(int(0), position) -> minus(position, int(1)),
    less(position, int(0)) -> plus(position, end))(raise(LongType))

  private def elementOr(array: Node, index: Node, outside: Node): Node =
    caseWhen(or(less(index, int(0)), not(less(index, size(array)))) -> outside)(
      element(array, index))

  /** Nulls fill the gap to an index outside the array. */
  private def insert(array: Node, item: Node, at: Node): Node =
    let(fold("least", LongType, Seq(at, long(0)))) { first =>
      val last = fold("greatest", LongType, Seq(at, size(array)))
      tabulate(plus(minus(last, first), int(1))) { i =>
        let(plus(first, i)) { index =>
          caseWhen(equal(index, at) -> item, less(index, at) -> element(array, index))(
            element(array, minus(index, int(1))))
        }
      }
    }

  private def countSteps(start: Node, stop: Node, step: Node): Node =
    let(call("subtract", LongType)(stop, start)) { distance =>
      val goesAway = not(equal(less(distance, int(0)), less(step, int(0))))
      val steps = call(variant("quotient", "down"), LongType)(step, distance)
      caseWhen(equal(distance, long(0)) -> long(1), goesAway -> raise(LongType))(
        call("add", LongType)(steps, int(1)))
    }

  /** In the units in which the elements are stored. Other steps depend on the calendar. */
  private def stepOf(e: Sequence): Option[Node] = {
    val micros = e.stepOpt.collect { case Literal(n: Long, _: DayTimeIntervalType) if n != 0 => n }
    (e.dataType.elementType, micros) match {
      case (_: NumericType, _) => e.stepOpt.map(translated)
      case (DateType, _) if e.stepOpt.isEmpty => None
      case (DateType, Some(n)) if n % MICROS_PER_DAY == 0 => Some(long(n / MICROS_PER_DAY))
      case (TimestampType | TimestampNTZType, Some(n)) if n / MICROS_PER_DAY == 0 => Some(long(n))
      case _ => throw Unsupported("the step of a sequence depends on the calendar")
    }
  }
}
