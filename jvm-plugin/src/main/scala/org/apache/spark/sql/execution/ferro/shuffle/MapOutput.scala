package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{DataType, Decimal, DecimalType}

import io.ferro.jni.Native
import io.ferro.runtime.Execution

/** One map task's run of its plan. A transport takes the rows, and then finishes it. */
private final class MapOutput(
    execution: Execution,
    types: Array[DataType],
    size: Option[SQLMetric]) {
  def handle: Long = execution.handle

  def finish(): MapSummary = {
    val words = Native.mapSummary(handle)
    execution.close()
    val (rows, textBytes) = (words(0), words(1))
    size.foreach(_.add(rows * fixedRowBytes + textBytes))
    MapSummary(rows, checksum = words(2), partitionBytes = words.drop(3))
  }

  /** AQE plans by an exchange's size, also for Spark's own operators. So it is that of Spark's rows. */
  private def fixedRowBytes: Long =
    UnsafeRow.calculateBitSetWidthInBytes(types.length) + types.map {
      case decimal: DecimalType if decimal.precision > Decimal.MAX_LONG_DIGITS => 24L
      case _ => 8L
    }.sum
}

private final case class MapSummary(rows: Long, checksum: Long, partitionBytes: Array[Long])
