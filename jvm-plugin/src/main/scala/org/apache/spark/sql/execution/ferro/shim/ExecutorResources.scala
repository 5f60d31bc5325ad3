package org.apache.spark.sql.execution.ferro.shim

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.internal.config
import org.apache.spark.resource.ResourceProfile
import org.apache.spark.util.Utils

import io.ferro.conf.Settings

/** What an executor has, and what the cluster manager must be told that it needs. */
object ExecutorResources {
  private val MiB = 1L << 20
  private val HostBytesPerCore = 512 * MiB
  private val LeastHostBytes = 2048 * MiB

  def isLocal(conf: SparkConf): Boolean = Utils.isLocalMaster(conf)

  /** Where no setting says how many, an executor takes all of its machine's. */
  def cores(conf: SparkConf): Int =
    if (isLocal(conf)) SparkContext.numDriverCores(conf.get("spark.master"))
    else
      conf.get("spark.master", "") match {
        case LocalCluster(cores) if !conf.contains(config.EXECUTOR_CORES) => cores.toInt
        case master if master.startsWith("spark:") && !conf.contains(config.EXECUTOR_CORES) =>
          Runtime.getRuntime.availableProcessors
        case _ => conf.get(config.EXECUTOR_CORES)
      }

  def concurrentTasks(conf: SparkConf): Int = (cores(conf) / cpusPerTask(conf)).toInt

  /**
   * Fixes `memory.host` for a cluster's executors and adds it to their memory overhead, together
   * with a pool that is known to be on the host.
   */
  def declareHostMemory(conf: SparkConf): Unit = if (!isLocal(conf)) {
    val host = Settings.HostMemory(conf).getOrElse {
      (HostBytesPerCore * conf.get(config.EXECUTOR_CORES)).max(LeastHostBytes)
    }
    val pool = Settings.DeviceMemory(conf).filter(_ => Settings.Device(conf) == "host")
    val sparksOwn = Shim.memoryOverhead(conf, overheadFactor(conf))
    conf.set(Settings.HostMemory.key, s"${host}b")
    conf.set(
      config.EXECUTOR_MEMORY_OVERHEAD,
      sparksOwn + (host + pool.getOrElse(0L) + MiB - 1) / MiB)
    // Spark read the old value before it started its plugins.
    ResourceProfile.reInitDefaultProfile(conf)
  }

  /** Spark 4.3 allows a fraction. */
  private def cpusPerTask(conf: SparkConf) = BigDecimal(conf.get(config.CPUS_PER_TASK).toString)

  /** Kubernetes has an older setting, which its submission raises for Python and R. */
  private def overheadFactor(conf: SparkConf) =
    conf
      .getOption("spark.kubernetes.memoryOverheadFactor")
      .filterNot(_ => conf.contains(config.EXECUTOR_MEMORY_OVERHEAD_FACTOR))
      .fold(conf.get(config.EXECUTOR_MEMORY_OVERHEAD_FACTOR))(_.toDouble)

  private val LocalCluster = """local-cluster\[\s*\d+\s*,\s*(\d+)\s*,.*""".r
}
