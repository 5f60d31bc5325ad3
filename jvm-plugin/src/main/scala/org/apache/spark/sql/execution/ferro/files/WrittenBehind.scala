package org.apache.spark.sql.execution.ferro.files

import java.util.concurrent.CompletableFuture

import scala.collection.mutable

import org.apache.spark.util.{ThreadUtils, Utils}

/** Has another thread add the parts to a file, so that the task can encode the next meanwhile. */
private final class WrittenBehind(file: SinkFile) extends SinkFile {
  import WrittenBehind._

  /** Each step follows the one before, and so fails if that did. */
  private val steps = mutable.Queue.empty[(CompletableFuture[Void], Int)]
  private var waitingBytes = 0L

  override def path(): String = file.path()

  override def add(part: Array[Byte]): Unit = {
    val last = steps.lastOption.fold(CompletableFuture.completedFuture[Void](null))(_._1)
    steps += last.thenRunAsync(() => file.add(part), Threads) -> part.length
    waitingBytes += part.length
    while (waitingBytes > MostWaitingBytes || steps.headOption.exists(_._1.isDone)) finishOne()
  }

  override def rows: Long = file.rows

  override def close(): Unit =
    Utils.tryWithSafeFinally(while (steps.nonEmpty) finishOne())(file.close())

  private def finishOne(): Unit = {
    val (step, bytes) = steps.dequeue()
    waitingBytes -= bytes
    Option(step.handle[Throwable]((_, failure) => failure).join()).foreach { failure =>
      steps.clear()
      throw failure.getCause
    }
  }
}

private object WrittenBehind {

  /** The collector copies all that waits, which costs more than a longer queue would hide. */
  private val MostWaitingBytes =
    (24L << 20).min(Runtime.getRuntime.maxMemory / (8 * Runtime.getRuntime.availableProcessors))
  private val Threads = ThreadUtils.newDaemonCachedThreadPool("ferro-writer")
}
