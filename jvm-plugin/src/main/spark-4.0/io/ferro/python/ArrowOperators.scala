package io.ferro.python

import org.apache.spark.sql.execution.SparkPlan

import io.ferro.lower.Operator

/** Spark 4.0 talks to its workers in another way. */
private object ArrowOperators {
  def all: Seq[Operator[_ <: SparkPlan]] = Nil
}
