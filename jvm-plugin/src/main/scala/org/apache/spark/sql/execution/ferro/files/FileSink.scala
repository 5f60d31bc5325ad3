package org.apache.spark.sql.execution.ferro.files

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.execution.datasources.{FileFormat, OutputWriter, V1WriteCommand}
import org.apache.spark.sql.internal.SQLConf

import io.ferro.wire.Message

/** A format that Ferro writes. Dealing rows out to files, and committing those, is the same for all. */
trait FileSink extends Serializable {
  def claims(format: FileFormat): Boolean

  /** A `SinkFormat` message for these columns, or throws `Unsupported`. */
  def format(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf,
      hadoop: Configuration): Message

  /** What native code is to encode, if not the columns themselves. */
  def encoded(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Seq[Expression] = columns

  /** How one task opens a file, by its path. */
  def files(
      columns: Seq[Attribute],
      options: Map[String, String],
      task: TaskAttemptContext): String => SinkFile
}

/** A module's command, whose `WriteFiles` Ferro may replace as it does that of Spark's. */
trait OwnWriteCommand extends V1WriteCommand

/** A file that takes its contents from native code. */
abstract class SinkFile extends OutputWriter {

  /** The next part of an encoded group. */
  def add(part: Array[Byte]): Unit

  def rows: Long

  /** The row only makes Spark open this file. */
  final override def write(key: InternalRow): Unit = ()
}
