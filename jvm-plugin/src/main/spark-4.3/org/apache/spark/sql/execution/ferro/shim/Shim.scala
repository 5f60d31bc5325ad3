package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.SparkEnv
import org.apache.spark.api.python.{LocalPythonWorkerHandle, PythonWorkerHandle}
import org.apache.spark.shuffle.ShuffleManager

object Shim extends Spark42Shim {
  override def readsSplitStreams: Boolean = true

  private[ferro] def shuffleManager(env: SparkEnv): ShuffleManager = env.blockingShuffleManager

  private[execution] type WorkerHandle = PythonWorkerHandle

  private[execution] def pid(worker: WorkerHandle): Option[Long] =
    Some(worker).collect { case local: LocalPythonWorkerHandle => local.pid }
}
