package org.apache.spark.sql.execution.ferro.shim

import java.util.concurrent.{ExecutorService, TimeUnit}

import org.apache.spark.{SparkConf, SparkContext, SparkEnv, TaskContext}
import org.apache.spark.internal.config
import org.apache.spark.io.CompressionCodec
import org.apache.spark.rdd.RDD
import org.apache.spark.shuffle.FetchFailedException
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.sources.Filter
import org.apache.spark.storage.{BlockManagerId, RDDBlockId}
import org.apache.spark.util.{ThreadUtils, Utils}

/** What Ferro's own packages need of Spark's private interfaces, in any version. */
object SparkInternals {

  /** The configuration itself. `getConf` gives a copy. */
  def liveConf(spark: SparkContext): SparkConf = spark.conf

  /** How many executors there are, or have been asked for at the start. */
  def executors: Int = SparkContext.getActive.filterNot(_.isLocal).fold(1) { spark =>
    spark.conf.get(config.EXECUTOR_INSTANCES).getOrElse(1).max(spark.getExecutorIds().length).max(1)
  }

  /** How many a query may come to run on. Dynamic allocation without a limit counts as 100. */
  def mostExecutors: Int = {
    val dynamic = SparkContext.getActive.filterNot(_.isLocal).map(_.conf).filter(_.get(
      config.DYN_ALLOCATION_ENABLED))
    dynamic.fold(executors)(_.get(config.DYN_ALLOCATION_MAX_EXECUTORS).min(100).max(executors))
  }

  /** A plugin's context has one too, but throws on an executor, which has no RPC address. */
  def hostName: String = Utils.localHostName()

  /** This executor's folders under `spark.local.dir`, which Spark removes at its end. */
  def localDirs: Seq[String] = SparkEnv.get.blockManager.diskBlockManager.localDirsString.toSeq

  /** As `spark.io.encryption.enabled` asks. */
  def encryptsDisk: Boolean = SparkEnv.get.conf.get(config.IO_ENCRYPTION_ENABLED)

  /** The one with which Spark compresses a task's result. */
  def codec: CompressionCodec = CompressionCodec.createCodec(SparkEnv.get.conf)

  def inputRDD(scan: FileSourceScanExec): RDD[InternalRow] = scan.session.withActive(scan.inputRDD)

  /** A line that fails one of these is no error, even if malformed. The method is protected. */
  def pushedFilters(scan: FileSourceScanExec): Seq[Filter] =
    scan.getClass.getMethod("pushedDownFilters").invoke(scan).asInstanceOf[Seq[Filter]]

  def throwIfKilled(context: TaskContext): Unit = context.killTaskIfInterrupted()

  def countInput(context: TaskContext, bytes: Long, rows: Long): Unit = {
    context.taskMetrics().inputMetrics.incBytesRead(bytes)
    context.taskMetrics().inputMetrics.incRecordsRead(rows)
  }

  def countShuffleRead(context: TaskContext, rows: Long): Unit = if (rows > 0) {
    context.taskMetrics().createTempShuffleReadMetrics().incRecordsRead(rows)
    context.taskMetrics().mergeShuffleReadMetrics()
  }

  def countMemory(context: TaskContext, peak: Long, spilled: Long): Unit = {
    context.taskMetrics().incPeakExecutionMemory(peak)
    context.taskMetrics().incMemoryBytesSpilled(spilled)
  }

  /** Its rows, if this JVM has cached them all, in no more than so many bytes. */
  def cachedHere(rdd: RDD[InternalRow], mostBytes: Long): Option[Vector[InternalRow]] = {
    val store = SparkEnv.get.blockManager
    val blocks = rdd.partitions.toVector.map(it => RDDBlockId(rdd.id, it.index))
    val sizes = blocks.flatMap(store.getStatus).map(it => it.memSize + it.diskSize)
    if (sizes.length < blocks.length || sizes.sum > mostBytes) None
    else {
      val rows = blocks.flatMap(store.getLocalValues).map(_.data.toVector)
      if (rows.length < blocks.length) None
      else Some(rows.flatten.asInstanceOf[Vector[InternalRow]])
    }
  }

  /** Whether a function is written in Spark's `Dataset`, and not in a user's code. */
  def isDatasets(function: AnyRef): Boolean =
    function.getClass.getNestHost.getSimpleName == "Dataset"

  /** Daemons, which end when they are idle. */
  def threads(name: String, most: Int): ExecutorService =
    ThreadUtils.newDaemonCachedThreadPool(name, most)

  /** Runs a task every so often on a daemon thread. The caller shuts the result down. */
  def repeat(name: String, millis: Long)(task: Runnable): ExecutorService = {
    val thread = ThreadUtils.newDaemonSingleThreadScheduledExecutor(name)
    thread.scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS)
    thread
  }

  /** Without a `holder`, it was this executor's. */
  def raiseLostMapOutput(
      holder: Option[BlockManagerId],
      shuffle: Int,
      map: Long,
      message: String): Nothing = {
    val address = holder.getOrElse(SparkEnv.get.blockManager.blockManagerId)
    throw new FetchFailedException(address, shuffle, map, -1, -1, message)
  }

  /** For so few rows that generating code would take longer than they do. */
  def interpreted[T](evaluate: => T): T = {
    val settings = SQLConf.get.clone
    settings.setConfString(SQLConf.CODEGEN_FACTORY_MODE.key, "NO_CODEGEN")
    SQLConf.withExistingConf(settings)(evaluate)
  }
}
