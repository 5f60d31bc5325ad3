package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.SparkEnv
import org.apache.spark.shuffle.ShuffleManager

object Shim extends Spark42Shim with WorkersByPid {
  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager = env.shuffleManager
}
