package org.apache.spark.sql.execution.ferro.files

import org.apache.hadoop.conf.Configuration
import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{FileSourceOptions, InternalRow}
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.{
  FileScanRDD,
  HadoopFileLinesReader,
  PartitionedFile
}
import org.apache.spark.sql.types.{BinaryType, StructType}
import org.apache.spark.util.SerializableConfiguration

/** A `FileScanRDD` that gives a scan's lines, as one binary column. */
object SparkLines {
  def apply(
      scan: FileSourceScanExec,
      hadoop: Configuration,
      separator: Option[Array[Byte]]): RDD[InternalRow] =
    reading(scan, hadoop, new StructType().add("line", BinaryType)) { (file, conf) =>
      val lines = new HadoopFileLinesReader(file, separator, conf)
      TaskContext.get().addTaskCompletionListener[Unit](_ => lines.close())
      lines.map(line => InternalRow(line.copyBytes))
    }

  /** One that gives what `read` makes of each file, and words its errors as the scan would. */
  def reading(scan: FileSourceScanExec, hadoop: Configuration, schema: StructType)(
      read: (PartitionedFile, Configuration) => Iterator[InternalRow]): RDD[InternalRow] = {
    val conf = scan.session.sparkContext.broadcast(new SerializableConfiguration(hadoop))
    new FileScanRDD(scan.session, read(_, conf.value.value), Nil, schema, options = options(scan))
  }

  def ignoresCorruptFiles(scan: FileSourceScanExec): Boolean = options(scan).ignoreCorruptFiles

  private def options(scan: FileSourceScanExec) =
    scan.session.withActive(new FileSourceOptions(scan.relation.options))
}
