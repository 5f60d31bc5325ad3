package io.ferro.files.json

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat
import org.apache.spark.sql.execution.ferro.files.LineSink
import org.apache.spark.sql.execution.ferro.shim.SparkJson
import org.apache.spark.sql.internal.SQLConf

import io.ferro.wire.Unsupported

/** A line is `to_json` of its row. */
private object JsonSink extends LineSink {
  override def claims(format: FileFormat): Boolean = format.getClass == classOf[JsonFileFormat]

  override protected def line(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Expression = {
    val own = SparkJson.ownOptions(options)
    val end = own.getOrElse("linesep", "\n")
    if (end.isEmpty) throw Unsupported("an option of JSON is not valid")
    if (ResolveDefaultColumns.hasExistenceDefaultValues(DataTypeUtils.fromAttributes(columns)))
      throw Unsupported("a column has a default value")
    val row = CreateNamedStruct(columns.flatMap(column => Seq(Literal(column.name), column)))
    val json: Expression =
      StructsToJson(own -- Seq("linesep", "compression"), row, Some(conf.sessionLocalTimeZone))
    val evaluable = json.transform { case e: RuntimeReplaceable => e.replacement }
    Concat(Seq(evaluable, Literal(end)))
  }
}
