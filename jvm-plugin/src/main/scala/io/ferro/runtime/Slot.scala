package io.ferro.runtime

import scala.util.control.NonFatal

import org.apache.spark.{Dependency, OneToOneDependency, Partition, SparkException, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.{ColumnPacker, PackedBatch}
import io.ferro.jni.RemoteFiles

/** Something that a native plan asks the JVM for. It travels with the plan to every task. */
trait Slot extends Serializable {

  /** The RDD whose partitions are the plan's tasks, unless this slot is the same for all. */
  def rdd: Option[RDD[_]]

  /** What must have been computed before a task opens the slot. */
  def dependency: Option[Dependency[_]] = rdd.map(new OneToOneDependency(_))

  /** `partition` belongs to `rdd`, or to the plan if there is none. */
  def open(partition: Partition, context: TaskContext): Feed
}

/** One task's end of a slot. `TaskHost` describes the methods. */
class Feed(protected var pieces: Iterator[AnyRef], val parameters: Array[Byte] = null) {
  private var postponed = Option.empty[Throwable]

  final def next(): AnyRef = {
    postponed.foreach(throw _)
    if (pieces.hasNext) pieces.next() else null
  }

  final def nextAhead(): AnyRef =
    try next()
    catch {
      case NonFatal(error) =>
        postponed = Some(error)
        null
    }

  def receive(part: Array[Byte]): Unit =
    throw SparkException.internalError("Only a write takes the parts of a file.")

  def remoteFiles: RemoteFiles = null

  def readWithSpark(split: Int, start: Long, length: Long, reason: String): Unit =
    throw SparkException.internalError("Only a scan can hand a file back to Spark.")

  def readText(uri: String, start: Long, length: Long, bytes: Int): Array[Byte] =
    throw SparkException.internalError("Only a scan of lines has text to read.")

  def evaluate(rows: Array[Byte]): Unit =
    throw SparkException.internalError("This slot has no expressions to evaluate.")

  /** What `evaluate` met on the row at which its results ended. */
  var failure: Option[Throwable] = None
}

/** An RDD with a cheaper way into an execution than through its batches. */
trait PieceSource {
  def pieces(partition: Partition, context: TaskContext): Iterator[AnyRef]
}

final class BatchSlot(batches: RDD[ColumnarBatch], types: Array[DataType]) extends Slot {
  override def rdd: Option[RDD[_]] = Some(batches)

  override def open(partition: Partition, context: TaskContext): Feed = new Feed(batches match {
    case source: PieceSource => source.pieces(partition, context)
    case _ =>
      batches.iterator(partition, context).flatMap {
        case packed: PackedBatch => Iterator.single(packed.asPiece)
        case foreign => ColumnPacker.batches(types, foreign)
      }
  })
}

/** One encoded message for each task. */
class ParameterSlot(parameters: ParameterRDD) extends Slot {
  override def rdd: Option[RDD[_]] = Some(parameters)

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(Iterator.empty, parameters.iterator(partition, context).next())
}
