package io.ferro.runtime

import java.lang.ref.{Cleaner, WeakReference}
import java.nio.ByteBuffer
import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.atomic.AtomicLong

import org.apache.spark.{SparkEnv, SparkException}
import org.apache.spark.api.plugin.PluginContext
import org.apache.spark.network.util.JavaUtils

/**
 * A value that tasks seldom need, such as the expressions that explain an error. Only its number
 * travels with a task. The driver computes the value when a task first asks, and can do so for as
 * long as it holds this object.
 */
final class OnDriver[T <: AnyRef] private (id: Long, @transient private val compute: () => T)
    extends Serializable {

  @transient lazy val value: T =
    if (compute != null) compute() else OnDriver.fetch(id).asInstanceOf[T]
}

object OnDriver {
  private val ids = new AtomicLong
  private val held = new ConcurrentHashMap[Long, WeakReference[OnDriver[_ <: AnyRef]]]
  private val cleaner = Cleaner.create()
  @volatile private var driver: PluginContext = _

  def apply[T <: AnyRef](compute: => T): OnDriver[T] = {
    val id = ids.incrementAndGet()
    val result = new OnDriver(id, () => compute)
    held.put(id, new WeakReference(result))
    cleaner.register(result, () => held.remove(id))
    result
  }

  /** Gives an executor its line to the driver. */
  def connect(context: PluginContext): Unit = driver = context

  /** The driver's reply. It is bytes, because Spark's RPC threads cannot load Ferro's classes. */
  def answer(request: AnyRef): Array[Byte] = {
    val value = local(Long.unbox(request)).getOrElse {
      throw new SparkException(s"The driver no longer holds the plan that has value $request")
    }
    JavaUtils.bufferToArray(serializer.serialize[AnyRef](value))
  }

  private def fetch(id: Long): AnyRef = local(id).getOrElse {
    val reply = driver.ask(Long.box(id)).asInstanceOf[Array[Byte]]
    // The task's loader also has the classes of a user's functions.
    serializer.deserialize[AnyRef](
      ByteBuffer.wrap(reply),
      Thread.currentThread.getContextClassLoader)
  }

  private def local(id: Long): Option[AnyRef] =
    Option(held.get(id)).flatMap[OnDriver[_ <: AnyRef]](held => Option(held.get)).map(_.value)

  private def serializer = SparkEnv.get.closureSerializer.newInstance()
}
