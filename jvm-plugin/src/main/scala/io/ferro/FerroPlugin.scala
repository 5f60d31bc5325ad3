package io.ferro

import java.util.{Collections, Map => JavaMap}
import java.util.concurrent.ExecutorService

import org.apache.spark.{SparkContext, TaskFailedReason}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.ferro._
import org.apache.spark.sql.internal.StaticSQLConf.SPARK_SESSION_EXTENSIONS
import org.slf4j.LoggerFactory

import io.ferro.jni.Native
import io.ferro.optimizer.JoinPlanning
import io.ferro.plan.{FerroRules, MergeReducers}
import io.ferro.runtime.{Device, OnDriver}

/** The class that `spark.plugins` names. The driver plans, and only executors open a device. */
final class FerroPlugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = new FerroDriver
  override def executorPlugin(): ExecutorPlugin = new FerroExecutor
}

/** Adds Ferro's rules to each session. The driver installs it. */
final class FerroExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectOptimizerRule(JoinPlanning.install)
    extensions.injectQueryStageOptimizerRule(new MergeReducers(_))
    extensions.injectColumnar(new FerroRules(_))
  }
}

private final class FerroDriver extends DriverPlugin {
  @volatile private var spark: SparkContext = _

  override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
    this.spark = spark
    val conf = SparkInternals.liveConf(spark)
    // A bad value fails here, once, and not on every executor.
    Settings.all.foreach(_(conf))
    val known = Settings.all.map(_.key)
    for ((key, _) <- conf.getAll if key.startsWith(Settings.Prefix) && !known.contains(key))
      LoggerFactory
        .getLogger("io.ferro")
        .warn(s"$key is ignored: Ferro's settings are ${known.mkString(", ")}")

    val others = conf.get(SPARK_SESSION_EXTENSIONS.key, "").split(',').map(_.trim)
    val extensions = (others :+ classOf[FerroExtensions].getName).filter(_.nonEmpty).distinct
    conf.set(SPARK_SESSION_EXTENSIONS.key, extensions.mkString(","))
    ResidentShuffleManager.install(conf)
    ExecutorResources.declareHostMemory(conf)
    // Each stage clears a whole block for its few KB of code. Here no block crosses a network.
    if (ExecutorResources.isLocal(conf)) conf.setIfMissing("spark.broadcast.blockSize", "256k")
    Collections.emptyMap()
  }

  /** The first call after Spark has created its shuffle manager. */
  override def registerMetrics(appId: String, context: PluginContext): Unit =
    EvictionPolling.listen(spark)

  override def receive(message: AnyRef): AnyRef =
    if (message == EvictionPolling.Request) EvictionPolling.answer else OnDriver.answer(message)
}

private final class FerroExecutor extends ExecutorPlugin {
  private val GpuLostStatus = 70

  @volatile private var isLocal = true
  @volatile private var polling = Option.empty[ExecutorService]

  override def init(context: PluginContext, extraConf: JavaMap[String, String]): Unit = {
    OnDriver.connect(context)
    Device.start(context)
    isLocal = ExecutorResources.isLocal(context.conf)
    polling = Some(EvictionPolling.start(context))
  }

  /** No CUDA call works after a sticky error, so the executor ends and Spark starts another. */
  override def onTaskFailed(reason: TaskFailedReason): Unit =
    if (!isLocal && Device.isStarted && Native.isGpuLost) {
      LoggerFactory
        .getLogger("io.ferro")
        .error(s"This executor ends, as it has lost its GPU: ${reason.toErrorString}")
      // At once, since each task that it took meanwhile would use up one of its attempts.
      Runtime.getRuntime.halt(GpuLostStatus)
    }

  override def shutdown(): Unit = {
    polling.foreach(_.shutdownNow())
    Device.stop()
  }
}
