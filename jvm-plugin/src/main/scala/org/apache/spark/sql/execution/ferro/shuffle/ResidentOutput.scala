package org.apache.spark.sql.execution.ferro.shuffle

import java.util.concurrent.ConcurrentHashMap

import org.apache.spark.{SparkConf, SparkEnv}
import org.apache.spark.internal.config

import io.ferro.jni.Native
import io.ferro.runtime.Device

/** The map output on this executor's device. It lives until Spark lets go of its shuffle. */
object ResidentOutput {

  /** The shuffle manager that serves and frees it. */
  val Manager = "org.apache.spark.sql.execution.ferro.ResidentShuffleManager"

  private val held = ConcurrentHashMap.newKeySet[Int]()

  /** Plugins can ask this before Spark has created its shuffle manager. */
  def isOn(conf: SparkConf): Boolean = conf.get(config.SHUFFLE_MANAGER) == Manager

  def isOn: Boolean = Option(SparkEnv.get).exists(env => isOn(env.conf))

  private[ferro] def holds(shuffleId: Int): Boolean = held.contains(shuffleId)

  private[shuffle] def isEmpty: Boolean = held.isEmpty

  private[shuffle] def hold(shuffleId: Int): Unit = held.add(shuffleId)

  /** It is spilled first from now on. A broadcast's table can be built again. */
  private[shuffle] def retire(shuffleId: Int): Unit = if (Device.isStarted) {
    Native.retireShuffle(shuffleId)
    BroadcastCopies.drop(shuffleId)
  }

  /** An executor that wrote none of a broadcast may still have its table. */
  private[ferro] def drop(shuffleId: Int): Unit = if (Device.isStarted) {
    held.remove(shuffleId)
    Native.dropShuffle(shuffleId)
    BroadcastCopies.drop(shuffleId)
  }

  /** The next application in this JVM numbers its shuffles afresh. */
  private[ferro] def forgetAll(): Unit = held.clear()
}
