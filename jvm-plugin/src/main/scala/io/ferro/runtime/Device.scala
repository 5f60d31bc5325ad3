package io.ferro.runtime

import java.nio.file.Files

import scala.util.Using

import org.apache.spark.SparkException
import org.apache.spark.api.plugin.PluginContext
import org.apache.spark.sql.execution.ferro.shim.{ExecutorResources, SparkInternals}

import io.ferro.conf.Settings
import io.ferro.jni.Native
import io.ferro.wire.Message
import io.ferro.wire.Message.{fromLong, fromString, struct}

/** This executor's native library and device. */
object Device {
  private val Library = "/io/ferro/libferro.so"

  @volatile private var started = false
  @volatile private var description = ""

  /** False on a driver that is not also the executor, where no native method may be called. */
  def isStarted: Boolean = started

  def isGpu: Boolean = description.startsWith("cuda")

  def poolBytes: Long = Native.usage()(0)

  /** Opens the device, and describes it. */
  def start(context: PluginContext): String = {
    loadLibrary
    description = Native.start(config(context).encode)
    started = true
    // In local mode, this is how an application learns which device it got.
    System.setProperty("ferro.device", description)
    description
  }

  def stop(): Unit = if (started) {
    started = false
    System.clearProperty("ferro.device")
    Native.stop()
  }

  private def config(context: PluginContext): Message = {
    val conf = context.conf
    val isLocal = ExecutorResources.isLocal(conf)
    val assigned = assignedGpu(context)
    // Spark gives a GPU to one executor only. Without that, all on this machine may be using it.
    val sharers = if (isLocal || assigned.isDefined) 1
    else Runtime.getRuntime.availableProcessors / ExecutorResources.cores(conf)
    struct(
      "device" -> Settings.Device(conf),
      "gpu" -> assigned.getOrElse[Int](0),
      "sharers" -> sharers,
      "tasks" -> ExecutorResources.concurrentTasks(conf),
      "host_memory_is_all" -> !isLocal,
      "streams" -> Settings.Streams(conf).replace('-', '_'),
      "allocator" -> Settings.Allocator(conf),
      "device_memory" -> Settings.DeviceMemory(conf).map(fromLong),
      "host_memory" -> Settings.HostMemory(conf).map(fromLong),
      "encrypts_spill" -> SparkInternals.encryptsDisk,
      "spill_dirs" -> SparkInternals.localDirs.map(fromString)
    )
  }

  private def assignedGpu(context: PluginContext): Option[Int] =
    Option(context.resources.get("gpu")).flatMap(_.addresses.headOption).map { address =>
      address.toIntOption.getOrElse {
        throw new SparkException(s"Ferro needs a GPU's index as its address, not '$address'")
      }
    }

  /** The folder is this user's alone, and is gone as soon as the library is mapped. */
  private lazy val loadLibrary: Unit = {
    val source = Option(getClass.getResourceAsStream(Library))
      .getOrElse(throw new SparkException(s"Ferro's jar does not hold $Library"))
    val folder = Files.createTempDirectory("ferro")
    val file = folder.resolve("libferro.so")
    try {
      Using.resource(source)(Files.copy(_, file))
      System.load(file.toAbsolutePath.toString)
    } catch {
      case error: UnsatisfiedLinkError =>
        throw new SparkException(
          "Ferro cannot load its native library. It needs Linux on the architecture it was built " +
            s"for, and a java.io.tmpdir that allows execution: ${error.getMessage}",
          error
        )
    } finally {
      Files.deleteIfExists(file)
      Files.delete(folder)
    }
  }
}
