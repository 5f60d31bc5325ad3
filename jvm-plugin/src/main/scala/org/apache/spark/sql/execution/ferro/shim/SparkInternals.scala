package org.apache.spark.sql.execution.ferro

import org.apache.spark.{SparkConf, SparkContext, SparkEnv, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.FetchFailedException
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.FileSourceScanExec

/**
 * What the rest of Ferro needs of Spark's private interfaces. Only this package, which also holds
 * the exchanges and the shuffle, lies within Spark's own and can reach them.
 */
object SparkInternals {

  /** The configuration itself. `getConf` gives a copy. */
  def liveConf(spark: SparkContext): SparkConf = spark.conf

  /** This executor's folders under `spark.local.dir`, which Spark removes at its end. */
  def localDirs: Seq[String] = SparkEnv.get.blockManager.diskBlockManager.localDirsString.toSeq

  def inputRDD(scan: FileSourceScanExec): RDD[InternalRow] = scan.session.withActive(scan.inputRDD)

  def throwIfKilled(context: TaskContext): Unit = context.killTaskIfInterrupted()

  /** Makes the calling thread one of a task's. */
  def joinTask(context: TaskContext): Unit = TaskContext.setTaskContext(context)

  def hasResidentShuffle: Boolean = ResidentShuffleManager.get.isDefined

  def raiseLostMapOutput(shuffleId: Int, mapId: Long): Nothing = {
    val here = SparkEnv.get.blockManager.blockManagerId
    val message = s"This executor no longer has the output of map task $mapId of shuffle $shuffleId"
    throw new FetchFailedException(here, shuffleId, mapId, -1, -1, message)
  }
}
