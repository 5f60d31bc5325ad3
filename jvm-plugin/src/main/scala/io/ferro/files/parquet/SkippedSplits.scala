package io.ferro.files.parquet

import java.util.Locale.ROOT

import scala.jdk.CollectionConverters._
import scala.util.{Try, Using}

import org.apache.parquet.HadoopReadOptions
import org.apache.parquet.filter2.compat.FilterCompat
import org.apache.parquet.filter2.predicate.FilterApi
import org.apache.parquet.hadoop.ParquetFileReader
import org.apache.parquet.hadoop.util.HadoopInputFile
import org.apache.parquet.schema.MessageType
import org.apache.spark.{Partition, SparkContext, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{DataSourceUtils, FilePartition, PartitionedFile}
import org.apache.spark.sql.execution.datasources.parquet.{ParquetFilters, ParquetOptions}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.util.SerializableConfiguration

import io.ferro.files.HadoopSettings
import io.ferro.runtime.{Feed, Slot}
import io.ferro.wire.Message

/**
 * Tells each task in which of its splits Spark's reader would skip rows. That goes by statistics,
 * dictionaries, bloom filters and page indexes, so parquet-java itself is asked.
 */
private final class SkippedSplits(
    @transient private val scan: FileSourceScanExec,
    @transient private val tasks: Vector[Vector[PartitionedFile]])
    extends Slot {

  private val splits = new SplitsRDD(scan.session.sparkContext, tasks)
  private val hadoop = scan.session.sparkContext.broadcast(
    new SerializableConfiguration(new HadoopSettings(scan.session, scan.relation.options).whole))
  private val filters = SparkInternals.pushedFilters(scan)
  private val read = scan.requiredSchema.fieldNames.map(_.toLowerCase(ROOT)).toSet
  private val rebaseMode =
    new ParquetOptions(scan.relation.options, scan.conf).datetimeRebaseModeInRead.toString
  private val pushesDates = scan.conf.parquetFilterPushDownDate
  private val pushesTimestamps = scan.conf.parquetFilterPushDownTimestamp
  private val pushesDecimals = scan.conf.parquetFilterPushDownDecimal
  private val pushesText = scan.conf.parquetFilterPushDownStringPredicate
  private val longestList = scan.conf.parquetFilterPushDownInFilterThreshold
  private val isCaseSensitive = scan.conf.caseSensitiveAnalysis

  override def rdd: Option[RDD[_]] = Some(splits)

  /** Spark's reader also gets a file that cannot be read, and so gives the error. */
  override def open(partition: Partition, context: TaskContext): Feed = {
    val files = splits.iterator(partition, context).toVector
    val skipped = files.indices.filter(at => Try(skipsRows(files(at))).getOrElse(true))
    new Feed(Iterator.empty, Message.fromSeq(skipped.map(Message.fromInt)).encode)
  }

  private def skipsRows(split: PartitionedFile): Boolean = {
    val file = HadoopInputFile.fromPath(split.toPath, hadoop.value.value)
    val options = HadoopReadOptions
      .builder(hadoop.value.value, split.toPath)
      .withRange(split.start, split.start + split.length)
    val footer = Using.resource(new ParquetFileReader(file, options.build()))(_.getFooter)
    val about = footer.getFileMetaData
    val translator = new ParquetFilters(
      about.getSchema,
      pushesDates,
      pushesTimestamps,
      pushesDecimals,
      pushesText,
      longestList,
      isCaseSensitive,
      DataSourceUtils.datetimeRebaseSpec(about.getKeyValueMetaData.get, rebaseMode)
    )
    filters.flatMap(translator.createFilter).reduceOption(FilterApi.and).exists { predicate =>
      val filtering = options.withRecordFilter(FilterCompat.get(predicate)).build()
      val kept = Using.resource(new ParquetFileReader(file, filtering)) { reader =>
        // It loads the page indexes of all the columns that it is to read.
        val fields =
          about.getSchema.getFields.asScala.filter(it => read(it.getName.toLowerCase(ROOT)))
        reader.setRequestedSchema(new MessageType("read", fields.asJava))
        reader.getFilteredRecordCount
      }
      kept < footer.getBlocks.asScala.map(_.getRowCount).sum
    }
  }
}

/** Not `parallelize`, whose items Kryo may have to know. */
private final class SplitsRDD(
    spark: SparkContext,
    @transient private val tasks: Vector[Vector[PartitionedFile]])
    extends RDD[PartitionedFile](spark, Nil) {

  override protected def getPartitions: Array[Partition] =
    Array.tabulate(tasks.length)(at => FilePartition(at, tasks(at).toArray))

  override def compute(partition: Partition, context: TaskContext): Iterator[PartitionedFile] =
    partition.asInstanceOf[FilePartition].files.iterator
}
