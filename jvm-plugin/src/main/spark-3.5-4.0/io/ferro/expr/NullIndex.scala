package io.ferro.expr

import org.apache.spark.sql.catalyst.expressions.{ElementAt, Expression, GetArrayItem}

/** Before 4.1, Spark takes such a null for a value. */
private object NullIndex {
  val Text = "an index that may be null, under ANSI, in an array without nulls"

  def unapply(e: Expression): Boolean = e match {
    case _: GetArrayItem | _: ElementAt => !e.nullable && e.children.exists(_.nullable)
    case _ => false
  }
}
