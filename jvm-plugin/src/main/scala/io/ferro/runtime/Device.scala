package io.ferro.runtime

import java.nio.file.Files

import scala.util.Using

import org.apache.spark.{SparkConf, SparkException}
import org.apache.spark.sql.execution.ferro.SparkInternals
import org.slf4j.LoggerFactory

import io.ferro.Settings
import io.ferro.jni.Native
import io.ferro.wire.Message
import io.ferro.wire.Message.{fromLong, fromString, struct}

/** This executor's native library and device. */
object Device {
  private val Library = "/io/ferro/libferro.so"

  @volatile private var started = false

  /** False on a driver that is not also the executor, where no native method may be called. */
  def isStarted: Boolean = started

  def start(conf: SparkConf): Unit = {
    loadLibrary
    val description = Native.start(config(conf).encode)
    started = true
    // In local mode, this is how an application learns which device it got.
    System.setProperty("ferro.device", description)
    LoggerFactory.getLogger("io.ferro").info(s"Ferro runs on $description")
  }

  def stop(): Unit = if (started) {
    started = false
    System.clearProperty("ferro.device")
    Native.stop()
  }

  private def config(conf: SparkConf): Message = struct(
    "device" -> Settings.Device(conf),
    "streams" -> Settings.Streams(conf).replace('-', '_'),
    "allocator" -> Settings.Allocator(conf),
    "device_memory" -> Settings.DeviceMemory(conf).map(fromLong),
    "host_memory" -> Settings.HostMemory(conf).map(fromLong),
    "spill_dirs" -> SparkInternals.localDirs.map(fromString)
  )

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
