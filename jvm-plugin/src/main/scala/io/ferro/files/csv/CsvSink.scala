package io.ferro.files.csv

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat
import org.apache.spark.sql.execution.ferro.files.LineSink
import org.apache.spark.sql.internal.SQLConf

import io.ferro.expr.CsvLine

private object CsvSink extends LineSink {
  override def claims(format: FileFormat): Boolean = format.getClass == classOf[CSVFileFormat]

  override protected def line(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Expression =
    CsvLine(columns, options, conf.sessionLocalTimeZone)

  override protected def header(
      columns: Seq[Attribute],
      options: Map[String, String]): Array[Byte] =
    CsvLine(columns, options, "UTC").header(DataTypeUtils.fromAttributes(columns)).getBytes(UTF_8)
}
