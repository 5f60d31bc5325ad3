package io.ferro.runtime

import java.nio.ByteBuffer
import java.security.PrivilegedExceptionAction

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.hadoop.security.UserGroupInformation
import org.apache.spark.paths.SparkPath

import io.ferro.jni.RemoteFiles

/** Lets reader threads use Hadoop's file systems as the task that creates this would. */
final class HadoopFiles(conf: Configuration) extends RemoteFiles {
  private val user = UserGroupInformation.getCurrentUser
  private val loader = Thread.currentThread.getContextClassLoader

  override def open(uri: String): RemoteFiles.File = asTask {
    val path: Path = SparkPath.fromUrlString(uri).toPath
    val files = path.getFileSystem(conf)
    val status = files.getFileStatus(path)
    val in = files.open(path)

    new RemoteFiles.File {
      override def length: Long = status.getLen
      override def modified: Long = status.getModificationTime
      override def close(): Unit = asTask(in.close())

      override def readFully(position: Long, target: ByteBuffer): Unit = asTask {
        val piece = new Array[Byte](target.remaining.min(HadoopFiles.MaxRequestBytes))
        while (target.hasRemaining) {
          val bytes = target.remaining.min(piece.length)
          in.readFully(position + target.position(), piece, 0, bytes)
          target.put(piece, 0, bytes)
        }
      }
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
  private val MaxRequestBytes = 8 << 20
}
