package org.apache.spark.sql.execution.ferro.shuffle

import java.util.concurrent.{ConcurrentHashMap, TimeUnit}

import io.ferro.jni.Native
import io.ferro.runtime.Device

/**
 * This executor's rows and join tables of broadcasts that are shuffles. A task can always make them
 * again. They go when their query ends or, since Spark's own shuffle manager tells nobody when it frees a
 * shuffle, after some minutes.
 */
private[ferro] object BroadcastCopies {
  private val Lifetime = TimeUnit.MINUTES.toNanos(10)

  private val madeAt = new ConcurrentHashMap[Int, Long]

  /** Negative, unlike the id of a broadcast from the driver. */
  def id(shuffleId: Int): Long = -1L - shuffleId

  def made(shuffleId: Int): Unit = madeAt.put(shuffleId, System.nanoTime)

  def isEmpty: Boolean = madeAt.isEmpty

  def drop(shuffleId: Int): Unit = {
    madeAt.remove(shuffleId)
    if (Device.isStarted) Native.dropBroadcast(id(shuffleId))
  }

  def dropOld(): Unit =
    madeAt.forEach((shuffleId, time) => if (System.nanoTime - time > Lifetime) drop(shuffleId))
}
