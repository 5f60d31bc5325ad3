package org.apache.spark.sql.execution.python

import java.io.DataInputStream
import java.nio.channels.WritableByteChannel
import java.util.concurrent.atomic.AtomicBoolean

import org.apache.spark.{SparkEnv, TaskContext}
import org.apache.spark.api.python._
import org.apache.spark.sql.execution.ferro.shim.Shim

/** Spark's runner sends all its input at once, so what depends on a reply goes past it. */
private final class OpenRunner(function: PythonFunction, artifacts: Option[String])
    extends PythonRunner(Seq(ChainedPythonFunctions(Seq(function))), artifacts) {

  var channel: WritableByteChannel = _
  var pid: Option[Long] = None

  override protected def newReaderIterator(
      stream: DataInputStream,
      writer: Writer,
      start: Long,
      env: SparkEnv,
      worker: PythonWorker,
      handle: Option[Shim.WorkerHandle],
      isReleased: AtomicBoolean,
      context: TaskContext): Iterator[Array[Byte]] = {
    channel = worker.channel
    pid = handle.flatMap(Shim.pid)
    super.newReaderIterator(stream, writer, start, env, worker, handle, isReleased, context)
  }
}
