package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions._

import io.ferro.expr.Nested._

object Structs extends Family("Structs") {
  rule[CreateNamedStruct]("struct, named_struct, withField, dropFields") { e =>
    structOf(e.dataType, e.valExprs.map(translated))
  }

  rule[GetStructField]("s.field")(e => field(e.child, e.ordinal))

  rule[GetArrayStructFields]() { e =>
    transform(e.child)((struct, _) => field(struct, e.ordinal))
  }

  rule[OrderKey]()(e => NestedOrder.orderKey(e.child, e.withValue))
  rule[ValueOfKey]()(e => function("unrank", e.dataType)(e.child))
}
