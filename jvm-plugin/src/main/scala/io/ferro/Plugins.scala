package io.ferro

import java.util.{Collections, Map => JavaMap}
import java.util.concurrent.ExecutorService

import org.apache.spark.{SparkConf, SparkContext, TaskFailedReason}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext}
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan
import org.apache.spark.sql.execution.command.SetCommand
import org.apache.spark.sql.execution.ferro.ResidentShuffleManager
import org.apache.spark.sql.execution.ferro.shim.{ExecutorResources, SparkInternals}
import org.apache.spark.sql.execution.ferro.shuffle.{
  FinishedShuffles,
  ResidentOutput,
  RetirementPolling
}
import org.apache.spark.sql.internal.StaticSQLConf.SPARK_SESSION_EXTENSIONS
import org.slf4j.LoggerFactory

import io.ferro.conf.{IgnoredSettings, Settings}
import io.ferro.dryrun.DryRun
import io.ferro.jni.Native
import io.ferro.modules.{LastRules, Modules}
import io.ferro.optimizer.JoinPlanning
import io.ferro.plan.{FerroRules, MarkObserved, MergeReducers}
import io.ferro.runtime.{Capacity, Device, Execution, Neighbours, OnDriver, WarmUp}

/** Adds Ferro's rules to each session. The driver installs it. */
final class FerroExtensions extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectCheckRule(_ => refuseBadValue)
    extensions.injectCheckRule(session => _ => IgnoredSettings.check(session.sessionState.conf))
    extensions.injectQueryStagePrepRule(_ => MarkObserved)
    if (DryRun.isOn) extensions.injectColumnar(new DryRun(_)) else takeOver(extensions)
  }

  /** Once set, it would fail every later statement, even the `SET` that corrects it. */
  private def refuseBadValue(plan: LogicalPlan): Unit = plan match {
    case SetCommand(Some((key, Some(value)))) =>
      Settings.all.filter(_.key == key).foreach(_.read(value))
    case _ =>
  }

  private def takeOver(extensions: SparkSessionExtensions): Unit = {
    LastRules.inject(extensions, JoinPlanning)
    extensions.injectQueryStageOptimizerRule(new MergeReducers(_))
    Modules.all.foreach(_.inject(extensions))
    extensions.injectColumnar(new FerroRules(_))
  }
}

private final class FerroDriver extends DriverPlugin {
  @volatile private var spark: SparkContext = _
  private lazy val neighbourKeys = Neighbours.newKeys()

  override def init(spark: SparkContext, context: PluginContext): JavaMap[String, String] = {
    this.spark = spark
    val conf = SparkInternals.liveConf(spark)
    // A bad value fails here, once, and not on every executor.
    Settings.all.foreach(_(conf))
    val original = conf.clone

    val others = conf.get(SPARK_SESSION_EXTENSIONS.key, "").split(',').map(_.trim)
    val extensions = (others :+ classOf[FerroExtensions].getName).filter(_.nonEmpty).distinct
    conf.set(SPARK_SESSION_EXTENSIONS.key, extensions.mkString(","))
    Modules.reload()
    DryRun.reset(Settings.DryRun(conf))
    if (DryRun.isOn) Announcements.dryRun() else takeOver(conf)
    Capacity.reset(ResidentOutput.isOn(conf))
    IgnoredSettings.start(original, conf)
    Collections.emptyMap()
  }

  /** Every change to Spark's settings that a dry run leaves out. */
  private def takeOver(conf: SparkConf): Unit = {
    ResidentShuffleManager.install(conf)
    Modules.all.foreach(_.install(conf))
    ExecutorResources.declareHostMemory(conf)
    // Each stage clears a whole block for its few KB of code. Here no block crosses a network.
    if (ExecutorResources.isLocal(conf)) conf.setIfMissing("spark.broadcast.blockSize", "256k")
    else Announcements.cluster(conf)
  }

  /** The first call after Spark has created its shuffle manager. */
  override def registerMetrics(appId: String, context: PluginContext): Unit =
    if (!DryRun.isOn) FinishedShuffles.listen(spark)

  override def receive(message: AnyRef): AnyRef = message match {
    case RetirementPolling.Request => RetirementPolling.answer
    case Neighbours.Request => neighbourKeys
    case (host: String, pool: Long) => Capacity.hear(host, pool); null
    case _ => OnDriver.answer(message)
  }

  override def shutdown(): Unit = {
    FinishedShuffles.stop()
    DryRun.finish()
  }
}

private final class FerroExecutor extends ExecutorPlugin {
  private val GpuLostStatus = 70

  @volatile private var isLocal = true
  @volatile private var threads = Seq.empty[ExecutorService]

  override def init(context: PluginContext, extraConf: JavaMap[String, String]): Unit =
    if (!Settings.DryRun(context.conf)) start(context)

  private def start(context: PluginContext): Unit = {
    OnDriver.connect(context)
    Announcements.device(Device.start(context), context.conf)
    if (Device.isGpu) WarmUp.start()
    isLocal = ExecutorResources.isLocal(context.conf)
    if (!isLocal) context.send((SparkInternals.hostName, Device.poolBytes))
    if (!isLocal && ResidentOutput.isOn(context.conf) && Settings.Ipc(context.conf))
      Neighbours.listen(context)
    threads = Seq(RetirementPolling.start(context), Execution.watchForKills())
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
    threads.foreach(_.shutdownNow())
    Device.stop()
  }
}
