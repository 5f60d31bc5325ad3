package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.expr.Nested._
import io.ferro.expr.NestedOrder.equalIndices
import io.ferro.expr.Node._

object Maps extends Family("Maps") {
  rule[GetMapValue]("m[key]")(e => lookUp(e.child, e.key))
  rule[MapKeys]("map_keys")(e => keys(e.child))
  rule[MapValues]("map_values")(e => values(e.child))

  rule[MapEntries]("map_entries") { e =>
    val entry = e.dataType.asInstanceOf[ArrayType].elementType
    withEntries(e.child) { (k, v) =>
      tabulate(size(k))(i => structOf(entry, Seq(element(k, i), element(v, i))))
    }
  }

  rule[CreateMap]("map") { e =>
    val k = arrayOf(e.dataType.keyType, e.keys.map(translated))
    val v = arrayOf(e.dataType.valueType, e.values.map(translated))
    val names = e.keys.collect { case Literal(name, _: StringType) if name != null => name }
    if (names.distinct.length == e.keys.length) mapOf(k, v)
    else checked(k, v, keepsKeys = !Lambdas.isInterpreted)
  }

  rule[MapFromArrays]("map_from_arrays") { e =>
    unlessNull(e.left, e.right) { (k, v) =>
      val map = checked(k, v, keepsKeys = true)
      caseWhen(equal(size(k), size(v)) -> map)(raise(map.dataType))
    }
  }

  rule[MapFromEntries]("map_from_entries") { e =>
    unlessNull(e.child) { entries =>
      def column(index: Int) = transform(entries)((entry, _) => field(entry, index))
      caseWhen(hasNull(entries) -> nullOf(e.dataType))(checked(column(0), column(1)))
    }
  }

  rule[MapConcat]("map_concat") { e =>
    if (e.children.isEmpty) unsupportedTypes(e)
    unlessAnyNull(children(e)) { maps =>
      checked(concat(maps.map(keys): _*), concat(maps.map(values): _*))
    }
  }

  private[expr] def lookUp(map: Node, key: Node): Node =
    unlessNull(map, key)((m, wanted) => element(values(m), find(keys(m), wanted)))

  /** Gives `body` the arrays of keys and of values, unless the map is null. */
  private[expr] def withEntries(map: Node)(body: (Node, Node) => Node): Node =
    unlessNull(map)(m => let(keys(m), values(m))(body))

  /**
   * A map as Spark's builder makes it: a null key is an error, and a repeated one may be.
   *
   * @param keepsKeys
   *   whether -0.0 stays as it is when no key repeats
   */
  private[expr] def checked(keys: Node, values: Node, keepsKeys: Boolean = false): Node =
    let(keys, values) { (k, v) =>
      val normal = normalized(k)
      val plain = mapOf(if (keepsKeys) k else normal, v)
      let(equalIndices(k)) { first =>
        def isFirst(i: Node) = equal(element(first, i), i)
        def firsts(array: Node) = filter(array)((_, i) => isFirst(i))
        val distinct = loop(boolean(true), size(k))((i, all) => and(all, isFirst(i)))
        val merged =
          if (!lastKeyWins) raise(plain.dataType)
          else mapOf(firsts(normal), take(v, firsts(equalIndices(k, last = true))))
        caseWhen(hasNull(k) -> raise(plain.dataType), distinct -> plain)(merged)
      }
    }

  private def lastKeyWins =
    SQLConf.get.getConf(SQLConf.MAP_KEY_DEDUP_POLICY).toString == "LAST_WIN"

  private[expr] def normalized(keys: Node): Node = elementType(keys) match {
    case FloatType | DoubleType =>
      Dialect.requireNormalizedMapKeys()
      NestedOrder.normalized(keys)
    case _ => keys
  }
}
