package io.ferro.runtime

import java.util.UUID
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicInteger

import org.apache.spark.SparkException
import org.apache.spark.api.plugin.PluginContext
import org.apache.spark.storage.BlockManagerId
import org.slf4j.LoggerFactory

import io.ferro.jni.Resident

/** The application's other executors whose map output this one can copy from device to device. */
object Neighbours {

  /** What stands for this executor where a neighbour's number could. */
  val Self: Int = -1

  /** An executor asks the driver for the application's `Keys`. */
  val Request: String = "neighbours"

  /** The start of each executor's name, which all on a machine can see, and a secret. */
  private type Keys = Array[String]

  @volatile private var keys = Option.empty[Keys]
  private val known = new ConcurrentHashMap[BlockManagerId, Option[Int]]
  private val addresses = new ConcurrentHashMap[Int, BlockManagerId]
  private val numbers = new AtomicInteger

  def newKeys(): Array[String] = Array(s"ferro-${UUID.randomUUID}", UUID.randomUUID.toString)

  /** On an executor of a cluster. */
  def listen(context: PluginContext): Unit = {
    val ours = context.ask(Request).asInstanceOf[Keys]
    keys = unlessRefused("Every executor")(Resident.listen(name(ours, context.executorID), ours(1)))
      .map(_ => ours)
  }

  /** That executor's number, if it is a neighbour. The first call finds out. */
  def number(executor: BlockManagerId): Option[Int] = keys.flatMap { keys =>
    def meet(number: Int) = unlessRefused(s"Executor ${executor.executorId}") {
      Resident.meet(number, name(keys, executor.executorId), keys(1))
      addresses.put(number, executor)
      number
    }
    known.computeIfAbsent(executor, _ => meet(numbers.getAndIncrement()))
  }

  /** Gives its address. Should it still be alive, its blocks come through the network from now on. */
  def giveUp(number: Int): Option[BlockManagerId] = {
    val executor = Option(addresses.get(number))
    executor.foreach(known.put(_, None))
    executor
  }

  private def name(keys: Keys, executorId: String) = s"${keys(0)}-$executorId"

  private def unlessRefused[T](who: String)(call: => T): Option[T] =
    try Some(call)
    catch {
      case refusal: SparkException =>
        val log = LoggerFactory.getLogger("io.ferro")
        log.info(s"$who is reached only through the network: ${refusal.getMessage}")
        None
    }
}
