package io.ferro.runtime

import org.apache.spark.SparkEnv

import io.ferro.conf.Settings

/**
 * The device that the driver plans for, and the sizes that suit it. A task has a high fixed cost and
 * kernels want large batches, so little data gets one task, and more data gets one for each core, in
 * as few waves as will do.
 *
 * @param shufflesOnHost
 *   whether shuffled rows go through files or the network, which is work for the cores
 */
final case class Capacity(isGpu: Boolean, poolBytes: Long, shufflesOnHost: Boolean) {
  import Capacity._

  /** With `mayLeaveRows`, all the rows could prove to be Spark's work, and so even few get all cores. */
  def scanTasks(fileBytes: Long, cores: Int, mayLeaveRows: Boolean): Int =
    tasks(fileBytes, cores, if (mayLeaveRows) MiB else if (staysOnGpu) 64 * MiB else 8 * MiB)

  def reduceTasks(bytes: Long, cores: Int): Int =
    tasks(bytes, cores, if (staysOnGpu) (poolBytes / 256).min(256 * MiB).max(16 * MiB) else 8 * MiB)

  /** The estimated size up to which a broadcast beats a shuffle of the other side. */
  def broadcastBytes: Long = poolBytes / 96

  private def staysOnGpu = isGpu && !shufflesOnHost

  private def tasks(bytes: Long, cores: Int, leastBytes: Long) = {
    val waves = roundUp(bytes, MaxTaskBytes * cores)
    roundUp(bytes, leastBytes).min(waves * cores).max(1L).toInt
  }
}

object Capacity {
  private val MiB = 1L << 20

  /** Bounds the work that a failed or slow task holds up. */
  private val MaxTaskBytes = 2048 * MiB

  /** What a cluster's driver takes its executors' pools to be, until one has told it. */
  private val AssumedPoolBytes = 8192 * MiB

  @volatile private var leastPool = Option.empty[Long]
  @volatile private var hosts = Set.empty[String]
  @volatile private var isResident = true

  /** On the driver, as an application starts. */
  def reset(hasResidentShuffle: Boolean): Unit = synchronized {
    leastPool = None
    hosts = Set.empty
    isResident = hasResidentShuffle
  }

  /** On a cluster's driver, what an executor has said of itself. */
  def hear(host: String, poolBytes: Long): Unit = synchronized {
    leastPool = Some(leastPool.fold(poolBytes)(_ min poolBytes))
    hosts += host
  }

  def current: Capacity = {
    val shufflesOnHost = !isResident || hosts.size > 1
    if (Device.isStarted) Capacity(Device.isGpu, Device.poolBytes, shufflesOnHost)
    else {
      val conf = SparkEnv.get.conf
      val pool = Settings.DeviceMemory(conf).orElse(leastPool).getOrElse(AssumedPoolBytes)
      Capacity(Settings.Device(conf) != "host", pool, shufflesOnHost)
    }
  }

  private def roundUp(amount: Long, unit: Long) = (amount + unit - 1) / unit
}
