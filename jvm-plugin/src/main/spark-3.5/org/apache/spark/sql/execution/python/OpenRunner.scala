package org.apache.spark.sql.execution.python

import java.io.DataInputStream
import java.net.Socket
import java.nio.channels.{Channels, WritableByteChannel}
import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.api.python.{ChainedPythonFunctions, PythonFunction, PythonRunner}

/** Spark's runner sends all its input at once, so what depends on a reply goes past it. */
private final class OpenRunner(function: PythonFunction, artifacts: Option[String])
    extends PythonRunner(Seq(ChainedPythonFunctions(Seq(function))), artifacts) {

  var channel: WritableByteChannel = _
  var pid: Option[Long] = None

  override protected def newReaderIterator(
      stream: DataInputStream,
      writer: WriterThread,
      start: Long,
      env: SparkEnv,
      worker: Socket,
      process: Option[Int],
      isReleased: AtomicBoolean,
      context: TaskContext): Iterator[Array[Byte]] = {
    channel = Channels.newChannel(worker.getOutputStream)
    pid = process.map(_.toLong)
    super.newReaderIterator(stream, writer, start, env, worker, process, isReleased, context)
  }
}
