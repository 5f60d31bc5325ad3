package io.ferro.operators

import java.nio.ByteBuffer

import scala.util.hashing.MurmurHash3

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Left => _, Right => _, _}
import org.apache.spark.sql.types.{DataType, DoubleType, IntegerType, LongType}

import io.ferro.lower.Table
import io.ferro.runtime.{Feed, Slot}
import io.ferro.wire.Message
import io.ferro.wire.Message.record

/**
 * A function such as `rand`, as the columns that are drawn for it and the expression that reads them.
 *
 * @param source
 *   where native code starts in each partition, or else what Spark evaluates a row at a time
 */
private final case class Draw(
    columns: Seq[Attribute],
    value: Expression,
    source: Either[Alias, Int => Message])

private object Draw {

  def of(function: Expression): Draw = {
    def native(columns: Attribute*)(value: Expression)(start: Int => Message) =
      Draw(columns, value, Right(start))
    def column(dataType: DataType) = Table.newColumn(dataType, nullable = false)
    val (number, other, fraction) = (column(LongType), column(LongType), column(DoubleType))
    function match {
      case _: SparkPartitionID => native(number)(Cast(number, IntegerType))(count(_, step = 0))
      case _: MonotonicallyIncreasingID =>
        native(number)(number)(task => count(task.toLong << 33, step = 1))
      case rand: Rand =>
        val seed = seedOf(rand)
        native(fraction)(fraction)(task => record("uniform", "state" -> scrambled(seed + task)))
      case Uuid(Some(seed)) =>
        native(number, other)(uuidText(number, other))(task =>
          record("uuid", "seed" -> (seed + task)))
      case _ =>
        val named = Alias(function, function.prettyName)()
        Draw(Seq(named.toAttribute), named.toAttribute, Left(named))
    }
  }

  /** Appends their columns. They move on only in the rows that pass `guard`, and are null elsewhere. */
  def append(input: Table, draws: Seq[Draw], guard: Option[Expression]): Table = {
    val (bySpark, starts) = draws.partitionMap(_.source)
    val asked = if (bySpark.isEmpty) input else input.ask(bySpark, guard)
    val columns = draws.filter(_.source.isRight).flatMap(_.columns)
    if (starts.isEmpty) asked else asked.draw(columns, guard)(new GeneratorSlot(starts))
  }

  private def count(first: Long, step: Long) = record("count", "first" -> first, "step" -> step)

  private def seedOf(rand: Rand): Long =
    Option(rand.child.eval()).fold(0L)(_.asInstanceOf[Number].longValue)

  /** The state with which Spark's `XORShiftRandom` starts. */
  private def scrambled(seed: Long): Long = {
    val bytes = ByteBuffer.allocate(8).putLong(seed).array
    val low = MurmurHash3.bytesHash(bytes, MurmurHash3.arraySeed) // Not the default of Scala 2.12.
    MurmurHash3.bytesHash(bytes, low).toLong << 32 | Integer.toUnsignedLong(low)
  }

  private def uuidText(high: Attribute, low: Attribute): Expression = {
    def digits(half: Attribute, from: Int, count: Int) =
      Substring(StringLPad(Hex(half), Literal(16), Literal("0")), Literal(from), Literal(count))
    val groups = Seq((high, 1, 8), (high, 9, 4), (high, 13, 4), (low, 1, 4), (low, 5, 12))
    Lower(ConcatWs(Literal("-") +: groups.map((digits _).tupled)))
  }
}

/** Its parameters are the `Generator`s for the task's partition. */
private final class GeneratorSlot(starts: Seq[Int => Message]) extends Slot {
  override def rdd: Option[RDD[_]] = None

  override def open(partition: Partition, context: TaskContext): Feed =
    new Feed(Iterator.empty, Message.fromSeq(starts.map(_(partition.index))).encode)
}
