package io.ferro.expr

import scala.reflect.ClassTag
import scala.util.DynamicVariable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.types.IntegerType

import io.ferro.expr.Maps.withEntries
import io.ferro.expr.Nested._
import io.ferro.expr.Node._
import io.ferro.wire.Unsupported

/** Higher-order functions. Each is a loop within its row, so a lambda can read any column. */
object Lambdas extends Family("Higher-order functions") {
  private val inScope = new DynamicVariable(Map.empty[ExprId, Node])
  private val interpreted = new DynamicVariable(false)

  rule[NamedLambdaVariable]() { e =>
    inScope.value.getOrElse(e.exprId, throw Unsupported(s"${e.name} is outside its lambda"))
  }

  higherOrder[ArrayTransform]("transform")(e => transform(e.argument)(applied(e.function, _, _)))

  higherOrder[ArrayFilter]("filter, array_compact") { e =>
    filter(e.argument)(applied(e.function, _, _))
  }

  higherOrder[ArrayExists]("exists") { e =>
    unlessNull(e.argument) { a =>
      val any = foldElements(a, boolean(false))((found, x) => or(found, applied(e.function, x)))
      if (e.followThreeValuedLogic) any else coalesce(any, boolean(false))
    }
  }

  higherOrder[ArrayForAll]("forall") { e =>
    unlessNull(e.argument) { a =>
      foldElements(a, boolean(true))((all, x) => and(all, applied(e.function, x)))
    }
  }

  higherOrder[ArrayAggregate]("aggregate, reduce") { e =>
    val step = applied(e.merge, _: Node, _: Node)
    val allocates = e.merge.exists(part => part.children.nonEmpty && isBytes(part.dataType))
    unlessNull(e.argument) { a =>
      applied(
        e.finish,
        if (allocates) foldInPlace(a, e.zero)(step) else foldElements(a, e.zero)(step))
    }
  }

  higherOrder[ZipWith]("zip_with") { e =>
    unlessNull(e.left, e.right) { (a, b) =>
      val longest = fold("greatest", IntegerType, Seq(size(a), size(b)))
      tabulate(longest)(i => applied(e.function, element(a, i), element(b, i)))
    }
  }

  higherOrder[MapFilter]("map_filter") { e =>
    withEntries(e.argument) { (k, v) =>
      let(eachEntry(e.function, k, v)) { verdicts =>
        def kept(array: Node) = filter(array)((_, i) => element(verdicts, i))
        mapOf(kept(k), kept(v))
      }
    }
  }

  higherOrder[TransformKeys]("transform_keys") { e =>
    withEntries(e.argument) { (k, v) =>
      Maps.checked(eachEntry(e.function, k, v), v, keepsKeys = true)
    }
  }

  higherOrder[TransformValues]("transform_values") { e =>
    withEntries(e.argument)((k, v) => mapOf(k, eachEntry(e.function, k, v)))
  }

  higherOrder[MapZipWith]("map_zip_with") { e =>
    unlessNull(e.left, e.right) { (a, b) =>
      let(Maps.normalized(ArraySets.distinct(concat(keys(a), keys(b))))) { all =>
        def valuesIn(map: Node) =
          let(keys(map))(k => take(values(map), ArraySets.indicesIn(k, all)))
        let(valuesIn(a), valuesIn(b)) { (left, right) =>
          mapOf(all, eachEntry(e.function, all, left, right))
        }
      }
    }
  }

  /** Whether Spark evaluates what is being translated without generating code for it. */
  private[expr] def isInterpreted: Boolean = interpreted.value

  /** Translates `build` of an expression that stands for `value`. */
  private[expr] def over(value: Node)(build: Expression => Expression): Node = {
    val variable = NamedLambdaVariable("value", value.dataType, nullable = true)
    applied(LambdaFunction(build(variable), Seq(variable)), value)
  }

  private def higherOrder[E <: Expression: ClassTag](sql: String)(translate: E => Node): Unit =
    rule[E](sql)(e => interpreted.withValue(true)(translate(e)))

  /** A lambda may take fewer arguments than it is offered. */
  private def applied(function: Expression, args: Node*): Node = function match {
    case LambdaFunction(body, parameters, _) =>
      letAll(args.take(parameters.length)) { variables =>
        val scope = inScope.value ++ parameters.map(_.exprId).zip(variables)
        inScope.withValue(scope)(translated(body))
      }
    case other => throw Unsupported(s"${other.prettyName} is not a lambda")
  }

  private def eachEntry(function: Expression, columns: Node*): Node =
    tabulate(size(columns.head))(i => applied(function, columns.map(element(_, i)): _*))
}
