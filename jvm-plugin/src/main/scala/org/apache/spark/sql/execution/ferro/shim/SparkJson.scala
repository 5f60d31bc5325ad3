package org.apache.spark.sql.execution.ferro.shim

import java.time.ZoneId
import java.util.Locale

import org.apache.hadoop.io.Text
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.json.{
  CreateJacksonParser,
  JSONOptions,
  JSONOptionsInRead,
  JacksonParser
}
import org.apache.spark.sql.catalyst.util.FailureSafeParser
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.sources.Filter
import org.apache.spark.sql.types.StructType
import org.apache.spark.unsafe.types.UTF8String

/** How Spark reads the lines of a JSON scan. `schema` may include the corrupt record. */
final class SparkJson private (
    options: JSONOptionsInRead,
    val schema: StructType,
    filters: Seq[Filter])
    extends Serializable {

  def corruptColumn: String = options.columnNameOfCorruptRecord
  def zone: ZoneId = options.zoneId
  def lineSeparator: Option[Array[Byte]] = options.lineSeparatorInRead

  @transient private lazy val parser = {
    val fields = StructType(schema.filter(_.name != corruptColumn))
    val strict = new JacksonParser(fields, options, allowArrayAsStructs = true, filters)
    def raw(line: Text) = UTF8String.fromBytes(line.copyBytes)
    new FailureSafeParser[Text](
      strict.parse(_, CreateJacksonParser.text, raw),
      options.parseMode,
      schema,
      corruptColumn)
  }

  /** The iterator may reuse its rows. */
  def parse(line: Array[Byte]): Iterator[InternalRow] = parser.parse(new Text(line))
}

object SparkJson {
  def apply(scan: FileSourceScanExec): SparkJson = {
    val conf = scan.conf
    val options = new JSONOptionsInRead(
      scan.relation.options,
      conf.sessionLocalTimeZone,
      conf.columnNameOfCorruptRecord)
    new SparkJson(options, scan.requiredSchema, SparkInternals.pushedFilters(scan))
  }

  /** Those that are the JSON source's own, by their names in lower case. */
  def ownOptions(options: Map[String, String]): Map[String, String] = {
    val known = JSONOptions.getAllOptions.map(_.toLowerCase(Locale.ROOT))
    options.iterator.map { case (key, value) => key.toLowerCase(Locale.ROOT) -> value }.filter(it =>
      known(it._1)).toMap
  }
}
