package org.apache.spark.sql.execution.python

import java.io.IOException
import java.nio.ByteBuffer
import java.nio.channels.WritableByteChannel
import java.nio.charset.StandardCharsets.US_ASCII
import java.util.{HashMap => JavaMap}

import org.apache.spark.{JobArtifactSet, SparkException, TaskContext}
import org.apache.spark.api.python._
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.types.DataType

import io.ferro.jni.Kept
import io.ferro.runtime.{Device, KeptBatch}

// PySpark raises `PythonException` only for an error whose stack passes through this package.

/**
 * The function of a `ferro.map_in_gpu`. It runs in one of Spark's own Python workers, and so has
 * broadcasts, accumulators, files and errors as any other function does.
 */
final class GpuFunction(udf: PythonUDF, val resultTypes: Array[DataType]) extends Serializable {
  private val function = udf.func
  private[python] val givenTypes = udf.children.map(_.dataType).toArray
  private val artifacts = JobArtifactSet.getCurrentJobArtifactState.map(_.uuid)

  /** Takes an idle worker, or starts one, and waits until it has loaded the function. */
  def start(partition: Int, context: TaskContext): GpuWorker = {
    // Spark keeps idle workers by their environment, so no other job gets one with a CUDA context.
    val environment = new JavaMap[String, String](function.envVars)
    environment.put("FERRO_WORKER", "1")
    val entry = new SimplePythonFunction(
      GpuFunction.Entry.getBytes(US_ASCII),
      environment,
      function.pythonIncludes,
      function.pythonExec,
      function.pythonVer,
      function.broadcastVars,
      function.accumulator
    )
    val runner = new OpenRunner(entry, artifacts)
    val replies = runner.compute(Iterator.single(function.command.toArray), partition, context)
    val process = runner.pid.flatMap(pid => Option(ProcessHandle.of(pid).orElse(null)))
    new GpuWorker(runner.channel, process, replies, this)
  }
}

private object GpuFunction {

  /** A pickle that stands for `ferro.gpu.worker.COMMAND`. */
  private val Entry = "cferro.gpu.worker\nCOMMAND\n."
}

/** One turn with a worker. `python/ferro/gpu/worker.py` describes the messages. */
final class GpuWorker private[python] (
    channel: WritableByteChannel,
    process: Option[ProcessHandle],
    replies: Iterator[Array[Byte]],
    function: GpuFunction) {

  reply()

  /** The function's result for rows `start` until `end`, unless it is empty. */
  def call(batch: KeptBatch, start: Int, end: Int): Option[KeptBatch] =
    resultFor(batch.toParcel(start, end, function.givenTypes))

  /** The result of a function that wanted all batches first. */
  def callWithAll(): Option[KeptBatch] = resultFor(Kept.emptyParcel(Array.emptyByteArray))

  private def resultFor(parcel: Long) = {
    lend(parcel)(_ => ())
    Some(ask(Array.emptyByteArray)).filter(_.nonEmpty).map { request =>
      lend(Kept.emptyParcel(request))(KeptBatch.fromParcel(_, function.resultTypes))
    }
  }

  /** Ends the turn. Spark takes the accumulators, and keeps the worker for the next. */
  def finish(): Unit = {
    val ends = Seq(SpecialLengths.END_OF_DATA_SECTION, SpecialLengths.END_OF_STREAM)
    send(ends.foldLeft(ByteBuffer.allocate(8))(_.putInt(_)))
    if (replies.hasNext) throw SparkException.internalError("A Python worker spoke out of turn.")
  }

  /** Lets the worker open a parcel, which is freed once the worker has closed it or has ended. */
  private def lend[T](parcel: Long)(afterwards: Long => T): T = {
    def free(): Unit = if (Device.isStarted) Kept.drop(parcel)
    try ask(Kept.label(parcel))
    catch {
      case failure: Throwable =>
        process.foreach(_.destroyForcibly())
        process.fold(free())(_.onExit().thenRun(() => free()))
        throw failure
    }
    try afterwards(parcel)
    finally free()
  }

  private def ask(message: Array[Byte]): Array[Byte] = {
    send(ByteBuffer.allocate(4 + message.length).putInt(message.length).put(message))
    reply()
  }

  private def send(bytes: ByteBuffer): Unit = {
    bytes.flip()
    try while (bytes.hasRemaining) channel.write(bytes)
    catch { case _: IOException => /* The next read has Spark say what became of the worker. */ }
  }

  private def reply(): Array[Byte] =
    if (replies.hasNext) replies.next()
    else throw SparkException.internalError("A Python worker ended its turn early.")
}
