package org.apache.spark.sql.execution.ferro.shuffle

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.{Shuffle => _, _}
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.execution.{ExpandExec, SparkPlan}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{ENSURE_REQUIREMENTS, ShuffleExchangeLike}
import org.apache.spark.sql.execution.ferro.shim.Checksums
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.BinaryType
import org.apache.spark.util.random.XORShiftRandom

import io.ferro.batch.RowPacker
import io.ferro.expr.OrderKey
import io.ferro.lower.{Fusion, GpuOperator, Table}
import io.ferro.runtime.{Feed, Slot}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{record, struct}
import io.ferro.wire.Types.isNested

/** The rows that a shuffle's map tasks write, and how they split them. */
private[ferro] final class MapSide(
    rows: Table,
    partitions: Int,
    keys: Seq[Expression],
    scheme: Message,
    inOrder: Boolean = false) {

  private val keyColumns = rows.expressions(keys)

  /** `fusion` is the one that `rows` are in. */
  def shuffle(fusion: Fusion, metrics: Option[ExchangeMetrics]): Shuffle = {
    val partitioning = struct(
      "partitions" -> partitions,
      "keys" -> keyColumns,
      "scheme" -> scheme,
      "checksum" -> (Checksums.areOn(SQLConf.get) && !fusion.hasChecksum),
      "measured" -> metrics.map(m => Message.fromInt(fusion.measure(m.native)))
    )
    new Shuffle(fusion.finish(rows, Some(partitioning)), partitions, metrics.map(_.bytes), inOrder)
  }
}

private[ferro] object MapSide {

  def single(rows: Table, inOrder: Boolean = false): MapSide =
    new MapSide(rows, 1, Nil, "hash", inOrder)

  def of(exchange: ShuffleExchangeLike, fusion: Fusion): MapSide = {
    if (Checksums.areOn(exchange.conf))
      fusion.sumUpInputOf(partialAggregate(exchange).map(orItsExpand))
    exchange.outputPartitioning match {
      case SinglePartition | RoundRobinPartitioning(1) =>
        val isSorted = exchange.child.outputPartitioning.isInstanceOf[RangePartitioning]
        single(fusion.input(exchange.child), inOrder = isSorted)
      case HashPartitioning(keys, partitions) if keys.exists(key => isNested(key.dataType)) =>
        new MapSide(fusion.input(exchange.child), partitions, Seq(new Murmur3Hash(keys)), "hashed")

      case HashPartitioning(keys, partitions) =>
        new MapSide(fusion.input(exchange.child), partitions, keys, "hash")

      case RoundRobinPartitioning(partitions) =>
        val input = fusion.input(exchange.child)
        val scheme = record("round_robin", "slot" -> fusion.slot(new FirstPartition(partitions)))
        if (!exchange.conf.sortBeforeRepartition) fusion.dependsOnOrder()
        val sorts = exchange.conf.sortBeforeRepartition && input.columns.nonEmpty
        new MapSide(if (sorts) inSparksOrder(input) else input, partitions, Nil, scheme)
      case range: RangePartitioning =>
        val ordering = range.ordering.map(key => key.copy(child = OrderKey.sortable(key.child)))
        byRange(exchange, range.copy(ordering = ordering), fusion)

      case other => throw Unsupported(s"${other.getClass.getSimpleName} is not supported")
    }
  }

  /**
   * A partial aggregate may cut the same rows into other states each time. Spark's check is of what
   * the reducers will make of them, which depends only on the rows.
   */
  private def partialAggregate(exchange: ShuffleExchangeLike) = Some(exchange.child).collect {
    case gpu: GpuOperator
        if isPartial(gpu.original) && exchange.shuffleOrigin == ENSURE_REQUIREMENTS => gpu
  }

  /** A rollup's copies of each row say no more than the row does. */
  private def orItsExpand(aggregate: GpuOperator) = aggregate.children.head match {
    case gpu: GpuOperator
        if gpu.original.isInstanceOf[ExpandExec] && gpu.original.expressions.forall(e =>
          e.isInstanceOf[Attribute] || e.isInstanceOf[Literal]) => gpu
    case _ => aggregate
  }

  private def isPartial(node: SparkPlan) = node match {
    case aggregate: BaseAggregateExec => aggregate.requiredChildDistributionExpressions.isEmpty
    case _ => false
  }

  /**
   * A task that is tried again must deal each row as before, in whatever order rows arrive. Spark sorts
   * them for that by the hash, the size and the bytes of their `UnsafeRow`, which a struct is.
   */
  private def inSparksOrder(rows: Table): Table = {
    val columns = rows.columns.indices.map(rows.column)
    val fields = rows.columns.zipWithIndex.flatMap { case (column, at) =>
      val storedAs = if (isNested(column.dataType)) BinaryType else column.dataType
      Seq(Literal("column"), BoundReference(at, storedAs, column.nullable))
    }
    val bytes = BoundReference(columns.length, BinaryType, nullable = false)
    val keys = Seq(new Murmur3Hash(Seq(bytes)), Length(bytes), bytes)
    rows.project(columns :+ CreateNamedStruct(fields)).sort(keys.map(SortOrder(_, Ascending))).keep(
      columns.length).named(rows.columns)
  }

  private def byRange(exchange: ShuffleExchangeLike, range: RangePartitioning, fusion: Fusion) = {
    lazy val input = fusion.separately(_.input(exchange.child))
    val rows = fusion.batches(exchange.output)(input)
    val keys = range.ordering.map(_.child)
    // What one task produced, one task can sort. That saves the job that samples.
    def oneWillDo = input.getNumPartitions <= 1 && exchange.shuffleOrigin == ENSURE_REQUIREMENTS
    val bounds =
      if (fusion.isTrial || range.numPartitions == 1 || oneWillDo) Nil
      else RangeBounds.of(exchange, range, input)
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

  /** Each task starts dealing where Spark's would, so partitions get as many rows as there. */
  private final class FirstPartition(partitions: Int) extends Slot {
    override def rdd: Option[RDD[_]] = None

    override def open(partition: Partition, context: TaskContext): Feed = {
      val first = (new XORShiftRandom(partition.index.toLong).nextInt(partitions) + 1) % partitions
      new Feed(Iterator.empty, Message.fromInt(first).encode)
    }
  }
}
