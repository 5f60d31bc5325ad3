package io.ferro

import java.util.{Collections, Map => JavaMap}

import org.apache.spark.SparkContext
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.ferro.{ResidentShuffleManager, SparkInternals}
import org.apache.spark.sql.internal.StaticSQLConf.SPARK_SESSION_EXTENSIONS
import org.slf4j.LoggerFactory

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
    extensions.injectQueryStageOptimizerRule(new MergeReducers(_))
    extensions.injectColumnar(new FerroRules(_))
  }
}

private final class FerroDriver extends DriverPlugin {
  override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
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
    Collections.emptyMap()
  }

  override def receive(message: AnyRef): AnyRef = OnDriver.answer(message)
}

private final class FerroExecutor extends ExecutorPlugin {
  override def init(context: PluginContext, extraConf: JavaMap[String, String]): Unit = {
    OnDriver.connect(context)
    Device.start(context.conf)
  }

  override def shutdown(): Unit = Device.stop()
}
