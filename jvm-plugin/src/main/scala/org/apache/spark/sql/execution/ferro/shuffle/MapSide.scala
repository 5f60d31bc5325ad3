package org.apache.spark.sql.execution.ferro

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Shuffle => _, _}
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleExchangeLike}
import org.apache.spark.sql.types.{BinaryType, DoubleType}
import org.apache.spark.util.random.XORShiftRandom

import io.ferro.batch.RowPacker
import io.ferro.expr.OrderKey
import io.ferro.plan.{Fusion, Table}
import io.ferro.runtime.{Feed, NativeRDD, Slot}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{record, struct}
import io.ferro.wire.Types.isNested

/** The rows that a shuffle's map tasks write, and how they split them. */
private final class MapSide(
    rows: Table,
    partitions: Int,
    keys: Seq[Expression],
    scheme: Message) {

  private val keyColumns = rows.expressions(keys)

  /** `fusion` is the one that `rows` are in. */
  def shuffle(fusion: Fusion, metrics: Option[ExchangeMetrics]): Shuffle = {
    val partitioning = struct(
      "partitions" -> partitions,
      "keys" -> keyColumns,
      "scheme" -> scheme,
      "measured" -> metrics.map(m => Message.fromInt(fusion.measure(m.native))))
    new Shuffle(fusion.finish(rows, Some(partitioning)), partitions, metrics.map(_.bytes))
  }
}

private object MapSide {

  /** The most rows that the driver sorts to find range bounds, if each task has one batch. */
  private val MaxSample = 100000L

  def single(rows: Table): MapSide = new MapSide(rows, 1, Nil, "hash")

  def of(exchange: ShuffleExchangeLike, fusion: Fusion): MapSide =
    exchange.outputPartitioning match {
      case SinglePartition | RoundRobinPartitioning(1) => single(fusion.input(exchange.child))

      case HashPartitioning(keys, partitions) if keys.exists(key => isNested(key.dataType)) =>
        new MapSide(fusion.input(exchange.child), partitions, Seq(new Murmur3Hash(keys)), "hashed")

      case HashPartitioning(keys, partitions) =>
        new MapSide(fusion.input(exchange.child), partitions, keys, "hash")

      case RoundRobinPartitioning(partitions) =>
        // A task that is tried again must deal each row as before, in whatever order rows arrive.
        val input = fusion.input(exchange.child)
        val order = input.columns.zipWithIndex.map { case (column, i) =>
          val storedAs = if (isNested(column.dataType)) BinaryType else column.dataType
          SortOrder(BoundReference(i, storedAs, column.nullable), Ascending)
        }
        val scheme = record("round_robin", "slot" -> fusion.slot(new FirstPartition(partitions)))
        new MapSide(if (order.isEmpty) input else input.sort(order), partitions, Nil, scheme)

      case range: RangePartitioning =>
        val ordering = range.ordering.map(key => key.copy(child = OrderKey.sortable(key.child)))
        byRange(exchange, range.copy(ordering = ordering), fusion)

      case other => throw Unsupported(s"${other.getClass.getSimpleName} is not supported")
    }

  private def byRange(exchange: ShuffleExchangeLike, range: RangePartitioning, fusion: Fusion) = {
    lazy val input = fusion.separately(_.input(exchange.child))
    val rows = fusion.batches(exchange.output)(input)
    val keys = range.ordering.map(_.child)
    // What one task produced, one task can sort. That saves the job that samples.
    def oneWillDo = input.getNumPartitions <= 1 && exchange.shuffleOrigin == ENSURE_REQUIREMENTS
    val bounds =
      if (fusion.isTrial || range.numPartitions == 1 || oneWillDo) Nil
      else chooseBounds(sample(exchange, range, input), range)
    if (bounds.isEmpty && !fusion.isTrial) single(rows)
    else {
      val scheme = record(
        "range",
        "order" -> range.ordering.zipWithIndex.map { case (key, i) => Table.sortKey(key, i) },
        "bounds" -> Message.Bytes(RowPacker.oneBatch(keys.map(_.dataType).toArray, bounds))
      )
      new MapSide(rows, bounds.length + 1, keys, scheme)
    }
  }

  /** Rows of keys, each followed by the number of rows that it stands for. */
  private def sample(exchange: ShuffleExchangeLike, range: RangePartitioning, input: NativeRDD) = {
    val wanted = exchange.conf.rangeExchangeSampleSizePerPartition.toLong * range.numPartitions
    val perBatch = wanted.min(MaxSample) / input.getNumPartitions.max(1) + 1
    val rdd = Fusion.run(input.context, largeTasks = true) { fusion =>
      val keys = fusion.batches(exchange.output)(input).project(range.ordering.map(_.child))
      keys.followedBy("sample", "rows" -> perBatch).named(
        keys.columns :+ Table.newColumn(DoubleType))
    }
    Collect(rdd).rows(rdd.types).map[InternalRow](_.copy()).toVector
  }

  /** Distinct keys that cut the sample into parts of about equal weight. */
  private def chooseBounds(sample: Seq[InternalRow], range: RangePartitioning): Seq[InternalRow] = {
    val order = new InterpretedOrdering(range.ordering.zipWithIndex.map { case (key, i) =>
      SortOrder(
        BoundReference(i, key.dataType, nullable = true),
        key.direction,
        key.nullOrdering,
        Nil)
    })
    def weight(row: InternalRow) = row.getDouble(range.ordering.length)
    val share = sample.map(weight).sum / range.numPartitions
    val bounds = ArrayBuffer.empty[InternalRow]
    var seen = 0.0
    for (row <- sample.sorted(order) if bounds.length < range.numPartitions - 1) {
      seen += weight(row)
      if (seen >= share * (bounds.length + 1) && bounds.lastOption.forall(order.lt(_, row)))
        bounds += row
    }
    bounds.toSeq
  }

  /** Each task starts dealing where Spark's would, so partitions get as many rows as there. */
  private final class FirstPartition(partitions: Int) extends Slot {
    override def rdd: Option[RDD[_]] = None

    override def open(partition: Partition, context: TaskContext): Feed = {
      val first = (new XORShiftRandom(partition.index.toLong).nextInt(partitions) + 1) % partitions
      new Feed(Iterator.empty, Message.fromInt(first).encode)
    }
  }
}
