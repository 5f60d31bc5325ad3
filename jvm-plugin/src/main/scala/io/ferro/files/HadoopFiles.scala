package io.ferro.files

import java.nio.ByteBuffer

import scala.util.Using

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{EtagSource, FSDataInputStream, FileStatus, FileSystem, Path}
import org.apache.hadoop.util.functional.FutureIO
import org.apache.spark.TaskContext
import org.apache.spark.paths.SparkPath

import io.ferro.jni.RemoteFiles

/** The files of Hadoop's file systems. */
private final class HadoopFiles(conf: Configuration, marks: Option[RowMarks], context: TaskContext)
    extends TaskFiles(context) {

  override def markedRows(name: String): Array[Long] = whileWanted(marks.get.load(name, conf))

  override def open(uri: String): RemoteFiles.File = whileWanted {
    val path: Path = SparkPath.fromUrlString(uri).toPath
    val files = path.getFileSystem(conf)
    val status = files.getFileStatus(path)

    new RemoteFiles.File {
      override def length: Long = status.getLen

      /** A time and a size can repeat. */
      override def identity: String = status match {
        case tagged: EtagSource => Option(tagged.getEtag).filter(_.nonEmpty).orNull
        case _ => null
      }

      override def read(positions: Array[Long], targets: Array[ByteBuffer]): Unit = whileWanted {
        val span = positions.last + targets.last.remaining - positions.head
        Using.resource(HadoopFiles.request(files, status, span))(in =>
          copy(in, positions, targets)(in.seek))
      }
    }
  }
}

private object HadoopFiles {

  /**
   * A stream that asks a store for just `bytes` from where it is first read. With the status, opening
   * it takes no request, and it reads the version that the status describes, or fails.
   *
   * A vectored read would be bounded too. But S3A does not resume one whose connection drops, and
   * goes on writing to its buffers after an interrupt.
   */
  private def request(files: FileSystem, status: FileStatus, bytes: Long): FSDataInputStream =
    FutureIO.awaitFuture(
      files
        .openFile(status.getPath)
        .withFileStatus(status)
        .opt("fs.option.openfile.read.policy", "random")
        .opt("fs.s3a.experimental.input.fadvise", "random")
        .opt("fs.s3a.readahead.range", bytes.toString)
        .build())
}
