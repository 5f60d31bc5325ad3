package org.apache.spark.sql.execution.ferro.files

import java.nio.{ByteBuffer, ByteOrder}

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.hadoop.mapreduce.TaskAttemptContext
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.execution.datasources.CodecStreams
import org.apache.spark.sql.internal.SQLConf

import io.ferro.wire.Message

/** A format of lines, each of which is an expression of its row. Hadoop compresses the text. */
abstract class LineSink extends FileSink {

  /** With its end. Throws `Unsupported` for options that it cannot follow. */
  protected def line(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Expression

  /** What each file starts with. */
  protected def header(columns: Seq[Attribute], options: Map[String, String]): Array[Byte] =
    Array.empty

  final override def encoded(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf): Seq[Expression] =
    Seq(line(columns, options, conf))

  final override def format(
      columns: Seq[Attribute],
      options: Map[String, String],
      conf: SQLConf,
      hadoop: Configuration): Message =
    "lines"

  final override def files(
      columns: Seq[Attribute],
      options: Map[String, String],
      task: TaskAttemptContext): String => SinkFile = {
    val first = header(columns, options)
    new LineFile(_, first, task)
  }
}

private final class LineFile(
    override val path: String,
    header: Array[Byte],
    task: TaskAttemptContext) extends SinkFile {
  private val out = CodecStreams.createOutputStream(task, new Path(path))
  private var written = 0L

  out.write(header)

  override def rows: Long = written

  override def add(part: Array[Byte]): Unit = {
    written += ByteBuffer.wrap(part).order(ByteOrder.LITTLE_ENDIAN).getLong
    out.write(part, 8, part.length - 8)
  }

  override def close(): Unit = out.close()
}
