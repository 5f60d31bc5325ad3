package io.ferro.operators

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate.Count
import org.apache.spark.sql.catalyst.plans.logical
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec
import org.apache.spark.sql.execution.aggregate.SortAggregateExec
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike
import org.apache.spark.sql.execution.ferro.shuffle.Shuffle
import org.apache.spark.sql.execution.joins.SortMergeJoinExec

import io.ferro.expr.Failures
import io.ferro.lower.{Fusion, GpuColumnarToRow, GpuOperator, InputOrder, Operator, Table}
import io.ferro.wire.Unsupported

/** Sorts, limits, and the two together. */
private object Sorts {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Sort, TopN, LocalLimit, GlobalLimit, CollectLimit)

  object Sort extends Operator[SortExec] {
    override def height(node: SortExec): Int = 4
    override def inputOrder(node: SortExec): InputOrder = InputOrder.Ignored

    override def lower(node: SortExec, fusion: Fusion): Table = {
      // A range partitioning has evaluated all keys of all rows.
      if (!node.global || node.child.outputPartitioning == SinglePartition)
        requireSafeTies(node.sortOrder)
      fusion.input(node.child).sort(node.sortOrder)
    }
  }

  private def requireSafeTies(order: Seq[SortOrder]): Unit =
    order.drop(1).map(_.child).find(Failures.mayFail).foreach { key =>
      throw Unsupported(s"${key.sql} may fail, and Spark evaluates it only to break a tie")
    }

  private object TopN extends Operator[TakeOrderedAndProjectExec]("`ORDER BY` with `LIMIT`.") {
    override def height(node: TakeOrderedAndProjectExec): Int = 6
    override def inputOrder(node: TakeOrderedAndProjectExec): InputOrder =
      if (isSortedAlready(node)) InputOrder.Needed else InputOrder.Ignored

    /** Spark then reads only the first rows of each partition. Ferro's hashing would lose the order. */
    private def isSortedAlready(node: TakeOrderedAndProjectExec) =
      SortOrder.orderingSatisfies(node.child.outputOrdering, node.sortOrder) && !node.child.exists {
        case _: SortMergeJoinExec | _: SortAggregateExec => true
        case gpu: GpuOperator => !gpu.operator.keepsOrder(gpu.original)
        case _ => false
      }

    override def lower(node: TakeOrderedAndProjectExec, fusion: Fusion): Table = {
      // Which ties Spark breaks past the limit depends on the rows' order, which a shuffle leaves open.
      if (fusion.isTrial && !node.child.exists(isShuffle)) requireSafeTies(node.sortOrder)
      def top(input: Table) = {
        val (rows, order) = node.sortOrder.foldLeft((input, Seq.empty[SortOrder])) {
          case ((rows, earlier), key) if earlier.nonEmpty && Failures.mayFail(key.child) =>
            val keyed = withTieBreaker(rows, earlier, key.child, node.limit)
            (keyed, earlier :+ SortOrder(keyed.columns.last, key.direction, key.nullOrdering, Nil))
          case ((rows, earlier), key) => (rows, earlier :+ key)
        }
        rows.sort(order, Some(node.limit)).keep(input.columns.length)
      }
      val candidates = gathered(node.child, fusion, inOrder = false) { local =>
        val rows = local.input(node.child)
        if (isSortedAlready(node)) rows.slice(0, node.limit) else top(rows)
      }
      top(candidates).slice(node.offset, -1).project(node.projectList)
    }
  }

  private def isShuffle(node: SparkPlan) =
    node.isInstanceOf[ShuffleExchangeLike] || node.isInstanceOf[ShuffleQueryStageExec]

  /** Appends `key`, for just the rows that the `earlier` keys leave tied for a place within `limit`. */
  private def withTieBreaker(rows: Table, earlier: Seq[SortOrder], key: Expression, limit: Int) = {
    val window = new WindowBuilder(rows.sort(earlier), Nil, earlier)
    val rank = window.add(Rank(Nil), UnspecifiedFrame)
    val peers = window.add(
      Count(Literal(1)).toAggregateExpression(),
      SpecifiedWindowFrame(RangeFrame, CurrentRow, CurrentRow))
    val decides = And(LessThanOrEqual(rank, Literal(limit)), GreaterThan(peers, Literal(1L)))
    window.appending(Seq(Alias(If(decides, key, Literal(null, key.dataType)), "key")()))
  }

  private abstract class Limit[P <: LimitExec: ClassTag] extends Operator[P] {
    override def height(node: P): Int = 3

    /** Spark drops a query's sort where a join has put the rows in that order. */
    override def inputOrder(node: P): InputOrder =
      if (node.logicalLink.forall(asksForOrder)) InputOrder.Needed else InputOrder.PicksRows

    private def asksForOrder(plan: logical.LogicalPlan): Boolean = plan match {
      case _: logical.Sort => true
      case _: logical.Join | _: logical.Aggregate => false
      case _ => plan.children.exists(asksForOrder)
    }
  }

  private object LocalLimit extends Limit[LocalLimitExec] {
    override def lower(node: LocalLimitExec, fusion: Fusion): Table =
      firstRows(node, fusion)
  }

  private object GlobalLimit extends Limit[GlobalLimitExec] {
    override def lower(node: GlobalLimitExec, fusion: Fusion): Table =
      fusion.input(node.child).slice(node.offset, node.limit)
  }

  private object CollectLimit extends Limit[CollectLimitExec] {
    override def lower(node: CollectLimitExec, fusion: Fusion): Table =
      gathered(node.child, fusion, inOrder = true)(firstRows(node, _)).slice(
        node.offset,
        node.limit)

    /** As in Spark, this runs only as many partitions as it needs, and no shuffle. */
    override def collect(node: CollectLimitExec): Option[Array[InternalRow]] = {
      val first = new GpuOperator(LocalLimitExec(node.limit, node.child), LocalLimit)
      val rows = GpuColumnarToRow(first)
      Some((if (node.limit >= 0) rows.executeTake(node.limit) else rows.executeCollect()).drop(
        node.offset))
    }
  }

  private def firstRows(node: LimitExec, fusion: Fusion): Table =
    fusion.postponedInput(node.child).map(_.slice(0, node.limit)).finish(node.output)

  /** What the plan `local` leaves of each partition of `child`, all in one partition. */
  private def gathered(
      child: SparkPlan,
      fusion: Fusion,
      inOrder: Boolean)(local: Fusion => Table): Table =
    fusion.batches(child.output) {
      Shuffle.toOnePartition(Fusion.run(fusion.spark, largeTasks = true)(local), inOrder)
    }
}
