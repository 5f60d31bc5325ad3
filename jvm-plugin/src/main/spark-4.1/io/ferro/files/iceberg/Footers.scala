package io.ferro.files.iceberg

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}

import scala.jdk.CollectionConverters._
import scala.util.Using

import org.apache.iceberg._
import org.apache.iceberg.io.InputFile
import org.apache.iceberg.parquet.ParquetUtil
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions
import org.apache.iceberg.shaded.org.apache.parquet.format.converter.{
  ParquetMetadataConverter => TheirConverter
}
import org.apache.iceberg.types.TypeUtil
import org.apache.parquet.column.statistics.Statistics
import org.apache.parquet.format.Util
import org.apache.parquet.format.converter.ParquetMetadataConverter
import org.apache.parquet.hadoop.ParquetFileWriter.CURRENT_VERSION
import org.apache.parquet.hadoop.metadata.ParquetMetadata
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.{DOUBLE, FLOAT}

/** Has Iceberg make a data file's statistics of its footer, as it does for its own files. */
private object Footers {

  /** Iceberg has a copy of parquet-java under another name. */
  final val ShadedClass = "org.apache.iceberg.shaded.org.apache.parquet.format.Util"

  def metrics(
      footer: ParquetMetadata,
      table: Table,
      schema: Schema,
      file: => InputFile): Metrics = {
    val bytes = new ByteArrayOutputStream
    Util.writeFileMetaData(
      new ParquetMetadataConverter().toParquetMetadata(CURRENT_VERSION, footer),
      bytes)
    val theirs =
      new TheirConverter(ParquetReadOptions.builder().build()).readParquetMetadata(
        new ByteArrayInputStream(bytes.toByteArray),
        TheirConverter.NO_FILTER)
    ParquetUtil.footerMetrics(
      theirs,
      floats(footer, schema, file).asJava.stream,
      MetricsConfig.forTable(table))
  }

  /** A footer does not count NaNs, nor leave them out of its bounds. A column with any is read again. */
  private def floats(
      footer: ParquetMetadata,
      schema: Schema,
      file: => InputFile): Seq[FieldMetrics[_]] =
    for {
      (column, at) <- footer.getFileMetaData.getSchema.getColumns.asScala.toSeq.zipWithIndex
      kind = column.getPrimitiveType.getPrimitiveTypeName
      if (kind == FLOAT || kind == DOUBLE) && column.getMaxRepetitionLevel == 0
    } yield {
      val id = column.getPrimitiveType.getId.intValue
      val chunks = footer.getBlocks.asScala.toSeq.map(_.getColumns.get(at))
      val known = chunks.map[Statistics[_]](_.getStatistics)
      val bounds =
        known.filter(_.hasNonNullValue).flatMap(it => Seq(it.genericGetMin, it.genericGetMax))
      val tally = new DoubleFieldMetrics.Builder(id)
      val add = (value: Any) => tally.addValue(value.asInstanceOf[Number].doubleValue)
      if (bounds.exists(_.asInstanceOf[Number].doubleValue.isNaN)) eachValue(file, schema, id)(add)
      else bounds.foreach(add)
      val found = tally.build()
      def typed(bound: java.lang.Double): AnyRef =
        if (bound != null && kind == FLOAT) Float.box(bound.floatValue) else bound
      val (values, nulls) = (chunks.map(_.getValueCount).sum, known.map(_.getNumNulls).sum)
      new FieldMetrics(
        id,
        values,
        nulls,
        found.nanValueCount,
        typed(found.lowerBound),
        typed(found.upperBound))
    }

  private def eachValue(file: InputFile, schema: Schema, id: Int)(use: Any => Unit): Unit = {
    val column = TypeUtil.select(schema, Set(Int.box(id)).asJava)
    val accessor = column.accessorForField(id)
    Using.resource(
      InternalData.read(FileFormat.PARQUET, file).project(column).build[StructLike]()) {
      _.forEach(row => Option(accessor.get(row)).foreach(use))
    }
  }
}
