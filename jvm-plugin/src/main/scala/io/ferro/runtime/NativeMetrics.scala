package io.ferro.runtime

import org.apache.spark.SparkContext
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

/** What native code measures for one plan node. */
final class NativeMetrics(spark: SparkContext) {
  val rows: SQLMetric = SQLMetrics.createMetric(spark, "number of output rows")

  private val named = Seq(
    "numOutputRows" -> rows,
    "time" -> SQLMetrics.createNanoTimingMetric(spark, "time"),
    "bytesCopied" -> SQLMetrics.createSizeMetric(spark, "bytes copied"),
    "peakMemory" -> SQLMetrics.createSizeMetric(spark, "peak memory"),
    "spillSize" -> SQLMetrics.createSizeMetric(spark, "spill size")
  )

  def byName: Map[String, SQLMetric] = named.toMap

  /** In the order of `Native.metrics`. */
  def inOrder: Seq[SQLMetric] = named.map(_._2)
}
