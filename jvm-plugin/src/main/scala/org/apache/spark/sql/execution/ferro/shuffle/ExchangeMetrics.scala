package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.SparkContext
import org.apache.spark.sql.catalyst.plans.logical.Statistics
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

import io.ferro.runtime.NativeMetrics

/** AQE drops limits, sorts and whole branches by an exchange's rows, so they are exact. */
private[ferro] final class ExchangeMetrics(spark: SparkContext) {
  val native = new NativeMetrics(spark)
  val bytes: SQLMetric = SQLMetrics.createSizeMetric(spark, "data size")

  def rows: SQLMetric = native.rows
  def byName: Map[String, SQLMetric] = native.byName + ("dataSize" -> bytes)
  def statistics: Statistics = Statistics(bytes.value, Some(rows.value))
}
