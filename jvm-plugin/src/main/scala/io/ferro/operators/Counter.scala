package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.execution.metric.SQLMetric

/**
 * An expression that gives the value of another, and counts the rows which reach it and pass some conditions.
 * Delta's commands get their metrics so.
 */
private object Counter {
  private val Classes =
    Set("IncrementMetric", "ConditionalIncrementMetric").map(
      "org.apache.spark.sql.delta.metric." + _)

  def unapply(e: Expression): Option[(Expression, Seq[Expression], SQLMetric)] =
    if (!Classes(e.getClass.getName) || !e.children.tail.forall(_.deterministic)) None
    else e.productIterator.collectFirst { case metric: SQLMetric =>
      (e.children.head, e.children.tail, metric)
    }
}
