package org.apache.spark.sql.execution.ferro.shim

import java.time.ZoneId

import com.fasterxml.jackson.core.io.JsonStringEncoder
import org.apache.spark.sql.catalyst.json.JSONOptions

/** What Spark makes of the options for writing JSON, and of the session's settings. */
final class JsonSettings private (options: JSONOptions) {
  def skipsNulls: Boolean = options.ignoreNullFields
  def zone: ZoneId = options.zoneId
  def timestampPattern: String = options.timestampFormatInWrite
  def timestampNtzPattern: String = options.timestampNTZFormatInWrite
}

object JsonSettings {
  def apply(options: Map[String, String], zone: String): JsonSettings =
    new JsonSettings(new JSONOptions(options, zone))

  def quoted(name: String): String =
    JsonStringEncoder.getInstance.quoteAsString(name).mkString("\"", "", "\"")
}
