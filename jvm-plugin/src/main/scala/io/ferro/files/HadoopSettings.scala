package io.ferro.files

import org.apache.hadoop.conf.Configuration
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap

/** Hadoop's configuration for a scan. Looking up one key spares the planner a copy of all. */
final class HadoopSettings(session: SparkSession, options: Map[String, String]) {
  def get(key: String): Option[String] = CaseInsensitiveMap(options)
    .get(key)
    .orElse(Option(session.sessionState.conf.getConfString(key, null)))
    .orElse(Option(session.sparkContext.hadoopConfiguration.get(key)))

  /** As Hadoop reads one. */
  def flag(key: String, default: Boolean): Boolean =
    get(key).flatMap(_.trim.toBooleanOption).getOrElse(default)

  def whole: Configuration = session.sessionState.newHadoopConfWithOptions(options)
}
