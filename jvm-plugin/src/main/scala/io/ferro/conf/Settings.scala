package io.ferro.conf

import java.util.Locale

import scala.util.Try

import org.apache.spark.SparkConf
import org.apache.spark.network.util.JavaUtils
import org.apache.spark.sql.internal.SQLConf

/** One `spark.ferro.` setting. `parse` gives `None` for a value that is not allowed. */
final class Setting[T](
    name: String,
    val allowed: String,
    val default: String,
    val perQuery: Boolean,
    val meaning: String)(parse: String => Option[T]) {

  val key: String = Settings.Prefix + name

  def apply(conf: SparkConf): T = read(conf.get(key, default))
  def apply(conf: SQLConf): T = read(conf.getConfString(key, default))

  def read(text: String): T =
    parse(text.trim.toLowerCase(Locale.ROOT)).getOrElse {
      throw new IllegalArgumentException(s"$key is '$text', but it must be $allowed")
    }
}

/** Every setting. The settings page is generated from this table. */
object Settings {
  val Prefix = "spark.ferro."

  val Enabled: Setting[Boolean] = flag("enabled", true, "Whether Ferro runs queries.")

  val Strict: Setting[Boolean] =
    flag("strict", false, "Fail, with the reason, where Ferro would leave work to Spark.")

  val DryRun: Setting[Boolean] = flag(
    "dryRun",
    false,
    "Leave everything to Spark, and report at the end what Ferro would run. It needs no GPU.",
    perQuery = false)

  val Fallback: Setting[String] = new Setting(
    "fallback",
    "auto, expression or operator",
    "auto",
    true,
    "What Spark takes over where Ferro lacks an expression: just that `expression`, or its whole " +
      "`operator`. `auto` is `expression`, and also leaves to Spark what is too little work to " +
      "pay for its transfers."
  )(Some(_).filter(Set("auto", "expression", "operator")))

  val FileCache: Setting[Boolean] = flag(
    "fileCache",
    true,
    "Whether Parquet data that a query has read stays in idle device memory for later ones.")

  val Device: Setting[String] = choice("device", "auto", "cuda", "host")(
    "`auto` takes the GPU, or else the host with one warning. `cuda` fails without a GPU. " +
      "`host` runs the same kernels on the CPU.")

  val Streams: Setting[String] = choice("streams", "per-thread", "legacy")(
    "A CUDA stream for each task thread, or one for all, for comparison.")

  val Allocator: Setting[String] = choice("memory.allocator", "arena", "async")(
    "Ferro's own arenas, or `cudaMallocAsync`.")

  val DeviceMemory: Setting[Option[Long]] =
    size("memory.device", "Each executor's device pool. `auto` is its share of 90% of the GPU.")

  val HostMemory: Setting[Option[Long]] = size(
    "memory.host",
    "Each executor's host memory for pinned staging and spill, outside the JVM's heap.")

  val Shuffle: Setting[String] = choice("shuffle", "auto", "resident", "files")(
    "`resident` keeps map output on the device, and `files` writes Spark's shuffle files. " +
      "`auto` takes `files` under decommissioning, an external shuffle " +
      "service or another shuffle plugin.")

  val Ipc: Setting[Boolean] = flag(
    "shuffle.ipc",
    true,
    "Whether executors on one machine copy `resident` map output from GPU to GPU.",
    perQuery = false)

  val PythonWorkers: Setting[Option[Int]] = new Setting[Option[Int]](
    "python.workers",
    "auto or a positive number",
    "auto",
    perQuery = true,
    "How many Python workers run `map_in_gpu` at once on an executor. `auto` is 2 on a GPU, and " +
      "one for each task on the host."
  )({
    case "auto" => Some(None)
    case text => text.toIntOption.filter(_ > 0).map(Some(_))
  })

  val all: Seq[Setting[_]] =
    Seq(Enabled, Strict, Fallback, FileCache, DryRun) ++
      Seq(Device, Streams, Allocator, DeviceMemory, HostMemory, Shuffle, Ipc, PythonWorkers)

  private def flag(name: String, default: Boolean, meaning: String, perQuery: Boolean = true) =
    new Setting(name, "true or false", default.toString, perQuery, meaning)(_.toBooleanOption)

  /** The first value is the default. */
  private def choice(name: String, values: String*)(meaning: String) = {
    val allowed = s"${values.init.mkString(", ")} or ${values.last}"
    new Setting(name, allowed, values.head, false, meaning)(text => values.find(_ == text))
  }

  private def size(name: String, meaning: String) =
    new Setting[Option[Long]](name, "auto or a size such as 8g", "auto", false, meaning)({
      case "auto" => Some(None)
      case text => Try(JavaUtils.byteStringAsBytes(text)).toOption.filter(_ > 0).map(Some(_))
    })
}
