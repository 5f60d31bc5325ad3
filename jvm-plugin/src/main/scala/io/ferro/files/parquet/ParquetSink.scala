package io.ferro.files.parquet

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.parquet.hadoop.util.HadoopOutputFile
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.execution.datasources.FileFormat
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat
import org.apache.spark.sql.execution.ferro.files.{FileSink, SinkFile}
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DataType, DateType, TimestampType}

import io.ferro.wire.{Message, Types, Unsupported}
import io.ferro.wire.Message.variant

private object ParquetSink extends ParquetSinks

class ParquetSinks extends FileSink {
  private val ShreddingKeys =
    Seq("writeShredding", "forceShredding", "inferShredding", "shredding")
      .map("spark.sql.variant." + _)

  /** Subclasses of the format do not count: they belong to other plugins, and may do anything. */
  override def claims(format: FileFormat): Boolean = format.getClass == classOf[ParquetFileFormat]

  override def format(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf,
      hadoop: Configuration): Message = {
    def refuseLegacy(dataType: DataType, mode: String): Unit =
      if (conf.getConfString(mode).equalsIgnoreCase("LEGACY") && columns.exists(column =>
          Types.parts(column.dataType).contains(dataType)))
        throw Unsupported(s"it writes a ${dataType.typeName} in the legacy calendar")
    val isInt96 = conf.parquetOutputTimestampType == SQLConf.ParquetOutputTimestampType.INT96
    val datetimeMode = SQLConf.PARQUET_REBASE_MODE_IN_WRITE.key
    refuseLegacy(DateType, datetimeMode)
    refuseLegacy(
      TimestampType,
      if (isInt96) SQLConf.PARQUET_INT96_REBASE_MODE_IN_WRITE.key else datetimeMode)
    def asksForShredding =
      conf.getConfString("spark.sql.variant.writeShredding.enabled").trim.toBoolean &&
        conf.getAllConfs.keys.exists(key => ShreddingKeys.exists(key.startsWith))
    if (columns.exists(column => Types.hasVariant(column.dataType)) && asksForShredding)
      throw Unsupported("a setting asks for variants to be shredded")
    variant("parquet", ParquetWriteOptions.format(options, conf, hadoop))
  }

  override def files(
      columns: Seq[Attribute],
      options: Map[String, String],
      task: TaskAttemptContext): String => SinkFile = {
    val (conf, format) = (task.getConfiguration, ParquetFile.sparksFormat(task.getConfiguration))
    path => new ParquetFile(path, HadoopOutputFile.fromPath(new Path(path), conf), format)
  }
}
