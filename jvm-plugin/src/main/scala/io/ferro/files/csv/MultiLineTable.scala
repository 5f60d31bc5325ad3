package io.ferro.files.csv

import java.io.{BufferedInputStream, ByteArrayInputStream, InputStream, SequenceInputStream}

import org.apache.hadoop.conf.Configuration
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{CodecStreams, PartitionedFile}
import org.apache.spark.sql.execution.ferro.files.{SparkCsv, SparkLines}
import org.apache.spark.sql.execution.ferro.shim.SparkInternals
import org.apache.spark.sql.types.{BinaryType, LongType, StructType}

import io.ferro.files.{CompressedText, LineTable}

/** CSV whose records may have many lines. Each file is a stream that [[CsvRecords]] cuts. */
private final class MultiLineTable(scan: FileSourceScanExec) extends LineTable(scan, None) {
  import MultiLineTable._

  private lazy val records = {
    val (options, schema) =
      (SparkCsv(scan).options, new StructType().add("text", BinaryType).add("rest", LongType))
    val rows = SparkLines.reading(scan, hadoop.whole, schema) { (file, conf) =>
      new CsvRecords(open(file, conf), options)
    }
    new CompressedText(rows, lineEnd = Array.emptyByteArray)
  }

  override def decompressor(file: PartitionedFile): Option[CompressedText] = Some(records)

  /** It takes over at the record where a split starts. */
  override def sparkReader: RDD[InternalRow] = {
    val (csv, filters) = (SparkCsv(scan), SparkInternals.pushedFilters(scan))
    SparkLines.reading(scan, hadoop.whole, csv.output) { (file, conf) =>
      val text = if (file.start == 0) open(file, conf) else resume(open(file, conf), file.start)
      new csv.Parser(filters).parseStream(text, file.urlEncodedPath, startsFile = file.start == 0)
    }
  }
}

private object MultiLineTable {
  private def open(file: PartitionedFile, conf: Configuration) =
    CodecStreams.createInputStreamWithCloseResource(conf, file.toPath)

  /** The rest follows some empty lines, by which the tokenizer knows the file's line break. */
  private def resume(whole: InputStream, start: Long): InputStream = {
    val in = new BufferedInputStream(whole)
    in.skipNBytes(start - 2)
    val break = if (in.readNBytes(2).head == '\r') "\r\n" else "\n"
    new SequenceInputStream(new ByteArrayInputStream((break * CsvRecords.LeastBytes).getBytes), in)
  }
}
