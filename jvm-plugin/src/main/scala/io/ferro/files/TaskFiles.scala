package io.ferro.files

import java.io.{DataInputStream, InputStream, InterruptedIOException}
import java.nio.ByteBuffer
import java.security.PrivilegedExceptionAction

import scala.collection.mutable

import org.apache.hadoop.security.UserGroupInformation
import org.apache.spark.TaskContext

import io.ferro.jni.RemoteFiles

/** Lets reader threads open files as the task that creates this would. */
abstract class TaskFiles(context: TaskContext) extends RemoteFiles {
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

  /** Fills each target from its position, through a stream that can `seek`. */
  protected final def copy(
      in: InputStream,
      positions: Array[Long],
      targets: Array[ByteBuffer])(seek: Long => Unit): Unit = {
    val piece = new Array[Byte](targets.map(_.remaining).max.min(TaskFiles.PieceBytes))
    positions.lazyZip(targets).foreach { (position, target) =>
      seek(position)
      while (target.hasRemaining) {
        val bytes = target.remaining.min(piece.length)
        new DataInputStream(in).readFully(piece, 0, bytes)
        target.put(piece, 0, bytes)
      }
    }
  }

  protected final def whileWanted[T](work: => T): T = {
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

private object TaskFiles {
  private val PieceBytes = 256 << 10
}
