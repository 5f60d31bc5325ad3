package org.apache.spark.sql.execution.ferro

import org.apache.spark.SparkConf
import org.apache.spark.internal.config
import org.apache.spark.network.buffer.ManagedBuffer
import org.apache.spark.shuffle.IndexShuffleBlockResolver
import org.apache.spark.shuffle.sort.SortShuffleManager
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.ferro.shuffle.{
  FinishedShuffles,
  ResidentBlocks,
  ResidentOutput,
  Share
}
import org.apache.spark.storage.{BlockId, ShuffleBlockBatchId, ShuffleBlockId}

import io.ferro.conf.Settings

/**
 * Spark's own shuffle manager, which also serves map output that is on the device to other
 * executors, and frees it. It is a subclass because Spark copies every row for any other manager.
 */
private[spark] final class ResidentShuffleManager(conf: SparkConf)
    extends SortShuffleManager(conf) {

  override val shuffleBlockResolver: IndexShuffleBlockResolver =
    new IndexShuffleBlockResolver(conf) {
      override def getBlockData(block: BlockId, dirs: Option[Array[String]]): ManagedBuffer =
        block match {
          case ShuffleBlockId(shuffle, map, reducer) if ResidentOutput.holds(shuffle) =>
            ResidentBlocks(block, shuffle, Share.fromMapId(map), reducer, reducer + 1)
          case ShuffleBlockBatchId(shuffle, map, start, end) if ResidentOutput.holds(shuffle) =>
            ResidentBlocks(block, shuffle, Share.fromMapId(map), start, end)
          case _ => super.getBlockData(block, dirs)
        }
    }

  override def unregisterShuffle(shuffleId: Int): Boolean = {
    ResidentOutput.drop(shuffleId)
    FinishedShuffles.current.foreach(_.forget(shuffleId))
    super.unregisterShuffle(shuffleId)
  }

  override def stop(): Unit = {
    ResidentOutput.forgetAll()
    super.stop()
  }
}

object ResidentShuffleManager {

  /** Makes this the application's shuffle manager, if `spark.ferro.shuffle` comes to that. */
  def install(conf: SparkConf): Unit = {
    val ours = ResidentOutput.Manager
    val manager = conf.get(config.SHUFFLE_MANAGER)
    val isSparks = manager == classOf[SortShuffleManager].getName ||
      Seq("sort", "tungsten-sort").exists(_.equalsIgnoreCase(manager))
    val canInstall = Shim.pluginsStartFirst || manager == ours
    val conflict = Seq(
      config.SHUFFLE_MANAGER.key -> (manager != ours && !isSparks),
      config.SHUFFLE_IO_PLUGIN_CLASS.key -> conf.contains(config.SHUFFLE_IO_PLUGIN_CLASS),
      config.SHUFFLE_SERVICE_ENABLED.key -> conf.get(config.SHUFFLE_SERVICE_ENABLED)
    ).collectFirst { case (key, true) => key }
    // Dynamic allocation needs one of those, or this, or shuffle tracking. That keeps an executor for as
    // long as its map output is needed, since files too would be lost with it.
    val outputMigrates = conf.get(config.DECOMMISSION_ENABLED)

    val resident = Settings.Shuffle(conf) match {
      case "auto" => canInstall && conflict.isEmpty && !outputMigrates
      case choice => choice == "resident"
    }
    if (resident) {
      conflict.foreach { key =>
        throw new IllegalArgumentException(s"${Settings.Shuffle.key}=resident cannot go with $key")
      }
      if (!canInstall) {
        throw new IllegalArgumentException(
          s"On this version of Spark, ${Settings.Shuffle.key}=resident needs " +
            s"${config.SHUFFLE_MANAGER.key}=$ours, and Ferro's jar in " +
            "spark.driver.extraClassPath and spark.executor.extraClassPath")
      }
      conf.set(config.SHUFFLE_MANAGER, ours)
      // Or a reader would look on disk for the blocks of another executor on its host.
      conf.set(config.SHUFFLE_HOST_LOCAL_DISK_READING_ENABLED, false)
    } else if (!Shim.pluginsStartFirst && manager == ours) conf.remove(config.SHUFFLE_MANAGER)
  }
}
