package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.SparkEnv
import org.apache.spark.shuffle.ShuffleManager
import org.apache.spark.sql.catalyst.expressions.EvalMode
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum
import org.apache.spark.sql.execution.SampleExec
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.internal.SQLConf

object Shim extends Spark4Shim with WorkersByPid {
  def evalMode(sum: Sum): EvalMode.Value = sum.evalMode
  def seed(sample: SampleExec): Long = sample.seed
  def maxBroadcastBytes(conf: SQLConf): Long = BroadcastExchangeExec.MAX_BROADCAST_TABLE_BYTES

  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager = env.shuffleManager
}
