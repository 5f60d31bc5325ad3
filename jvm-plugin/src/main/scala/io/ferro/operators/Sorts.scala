package io.ferro.operators

import scala.reflect.ClassTag

import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.ferro.Shuffle

import io.ferro.plan.{Fusion, Table}

/** Sorts, limits, and the two together. */
private object Sorts {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Sort, TopN, LocalLimit, GlobalLimit, CollectLimit)

  private object Sort extends Operator[SortExec] {
    override def height: Int = 4
    override def inputOrder(node: SortExec): InputOrder = InputOrder.Ignored

    override def lower(node: SortExec, fusion: Fusion): Table =
      fusion.input(node.child).sort(node.sortOrder)
  }

  private object TopN extends Operator[TakeOrderedAndProjectExec]("`ORDER BY` with `LIMIT`.") {
    override def height: Int = 6
    override def inputOrder(node: TakeOrderedAndProjectExec): InputOrder = InputOrder.Ignored

    override def lower(node: TakeOrderedAndProjectExec, fusion: Fusion): Table = {
      def top(input: Table) = input.sort(node.sortOrder, Some(node.limit))
      val candidates = gathered(node.child, fusion)(local => top(local.input(node.child)))
      top(candidates).slice(node.offset, -1).project(node.projectList)
    }
  }

  private abstract class Limit[P <: LimitExec: ClassTag] extends Operator[P] {
    override def height: Int = 3
    override def inputOrder(node: P): InputOrder = InputOrder.Needed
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
      gathered(node.child, fusion)(firstRows(node, _)).slice(node.offset, node.limit)
  }

  private def firstRows(node: LimitExec, fusion: Fusion): Table =
    fusion.postponedInput(node.child).map(_.slice(0, node.limit)).finish(node.output)

  /** What the plan `local` leaves of each partition of `child`, all in one partition. */
  private def gathered(child: SparkPlan, fusion: Fusion)(local: Fusion => Table): Table =
    fusion.batches(child.output) {
      Shuffle.toOnePartition(Fusion.run(fusion.spark, largeTasks = true)(local))
    }
}
