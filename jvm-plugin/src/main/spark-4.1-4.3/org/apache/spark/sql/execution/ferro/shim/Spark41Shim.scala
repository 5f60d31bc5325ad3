package org.apache.spark.sql.execution.ferro.shim

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.io.HadoopCodecStreams
import org.apache.spark.sql.catalyst.expressions.{BinaryArithmetic, EvalMode}
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.internal.SQLConf

/** What Spark 4.1 changed. */
abstract class Spark41Shim extends Spark4Shim {
  override def evalMode(e: BinaryArithmetic): EvalMode.Value = e.evalMode
  def evalMode(sum: Sum): EvalMode.Value = sum.evalContext.evalMode

  override def isCompressed(conf: Configuration, path: Path): Boolean =
    HadoopCodecStreams.getDecompressionCodec(conf, path).isDefined

  def maxBroadcastBytes(conf: SQLConf): Long = conf.maxBroadcastTableSizeInBytes
}
