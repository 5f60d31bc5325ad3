package io.ferro.files

import java.io.InterruptedIOException
import java.nio.ByteBuffer
import java.security.PrivilegedExceptionAction

import scala.collection.mutable
import scala.util.Using

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.{EtagSource, FSDataInputStream, FileStatus, FileSystem, Path}
import org.apache.hadoop.security.UserGroupInformation
import org.apache.hadoop.util.functional.FutureIO
import org.apache.spark.TaskContext
import org.apache.spark.paths.SparkPath

import io.ferro.jni.RemoteFiles

/** Lets reader threads use Hadoop's file systems as the task that creates this would. */
private final class HadoopFiles(conf: Configuration, context: TaskContext) extends RemoteFiles {
  private val user = UserGroupInformation.getCurrentUser
  private val loader = Thread.currentThread.getContextClassLoader

  /** The threads that are in a call for this task. */
  private val working = mutable.Set.empty[Thread]
  private var isAbandoned = false

  // Spark interrupts the thread of a task that it kills, which frees that from a stalled read.
  context.addTaskCompletionListener[Unit] { _ =>
    if (context.isInterrupted() || context.isFailed()) synchronized {
      isAbandoned = true
      working.foreach(_.interrupt())
    }
  }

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
        Using.resource(HadoopFiles.request(files, status, span)) { in =>
          val piece = new Array[Byte](span.min(HadoopFiles.PieceBytes).toInt)
          positions.lazyZip(targets).foreach { (position, target) =>
            in.seek(position)
            while (target.hasRemaining) {
              val bytes = target.remaining.min(piece.length)
              in.readFully(piece, 0, bytes)
              target.put(piece, 0, bytes)
            }
          }
        }
      }
    }
  }

  private def whileWanted[T](work: => T): T = {
    synchronized {
      if (isAbandoned || context.isInterrupted())
        throw new InterruptedIOException("The task has ended")
      working += Thread.currentThread
    }
    try asTask(work)
    finally synchronized {
        working -= Thread.currentThread
        // The thread goes on to other tasks.
        if (isAbandoned) Thread.interrupted()
      }
  }

  private def asTask[T](work: => T): T = {
    val thread = Thread.currentThread
    val own = thread.getContextClassLoader
    thread.setContextClassLoader(loader)
    try user.doAs((() => work): PrivilegedExceptionAction[T])
    finally thread.setContextClassLoader(own)
  }
}

private object HadoopFiles {
  private val PieceBytes = 256L << 10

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
