package io.ferro

import org.apache.spark.SparkConf
import org.apache.spark.sql.execution.ferro.shuffle.ResidentOutput
import org.slf4j.LoggerFactory

import io.ferro.conf.Settings

/** The one line that each JVM logs at start. It is a warning, since PySpark shows nothing less. */
private object Announcements {

  /** An executor's, which in local mode is the only one. */
  def device(description: String, conf: SparkConf): Unit =
    log(s"Ferro runs on $description, shuffle ${shuffle(conf)}")

  /** A cluster's driver has no device, and knows only what it asks of the executors. */
  def cluster(conf: SparkConf): Unit = {
    val pool = Settings.DeviceMemory(conf).fold("auto")(bytes => s"${bytes >> 20} MiB")
    log(
      s"Ferro runs on the executors, with device ${Settings.Device(conf)}, pool $pool, " +
        s"shuffle ${shuffle(conf)}")
  }

  def dryRun(): Unit =
    log("Ferro makes a dry run: Spark runs everything, and a report follows when it stops")

  private def shuffle(conf: SparkConf) =
    if (ResidentOutput.isOn(conf)) "resident" else "files"

  private def log(line: String): Unit = LoggerFactory.getLogger("io.ferro").warn(line)
}
