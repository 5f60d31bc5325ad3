package io.ferro.lower

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical._
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{SampleExec, SortExec, SparkPlan, TakeOrderedAndProjectExec}
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec
import org.apache.spark.sql.execution.exchange.{
  BroadcastExchangeLike,
  REPARTITION_BY_NUM,
  ShuffleExchangeLike
}

/**
 * How much of the placement of a node's rows decides a query's values. A seeded sample or `rand`
 * goes by a row's position in its task, so below it Ferro runs only what puts rows where Spark does.
 */
sealed abstract class Observed(private val rank: Int) extends Serializable {
  def max(other: Observed): Observed = if (rank >= other.rank) this else other
  def min(other: Observed): Observed = if (rank <= other.rank) this else other
}

object Observed {
  case object Not extends Observed(0)

  /** Which task has a row. */
  case object Partitions extends Observed(1)

  /** That, and the row's place in it. */
  case object Positions extends Observed(2)

  val Reason = "a seeded or numbering operator above it must find each row where Spark puts it"

  private val Tag = TreeNodeTag[Observed]("ferro.observed")

  def of(node: SparkPlan): Observed = node.getTagValue(Tag).getOrElse(Not)

  /** Tags the nodes that are observed. The tags outlast AQE's cutting of the plan into stages. */
  def mark(node: SparkPlan, above: Observed = Not): Unit = {
    val level = above.max(of(node))
    if (level != Not) node.setTagValue(Tag, level)
    val below = (passedOn(node, level) +: node.expressions.map(ownNeeds)).reduce(_ max _)
    node.children.foreach(mark(_, below))
  }

  /** Whether Ferro's exchange would give each task what Spark's does. AQE goes by sizes, which differ. */
  def isFaithful(exchange: ShuffleExchangeLike): Boolean = exchange.outputPartitioning match {
    case SinglePartition => true
    case _: RangePartitioning => false
    case _ => exchange.shuffleOrigin == REPARTITION_BY_NUM
  }

  private def passedOn(node: SparkPlan, level: Observed): Observed = node match {
    case _: SampleExec => Positions
    case _ if level == Not => Not
    case _: TakeOrderedAndProjectExec => Not
    case aggregate: BaseAggregateExec if aggregate.groupingExpressions.isEmpty => Not
    // As `randomSplit` does it.
    case sort: SortExec if sort.outputSet.subsetOf(sortedColumns(sort)) => level.min(Partitions)
    case shuffle: ShuffleExchangeLike if isRoundRobin(shuffle) =>
      if (node.conf.sortBeforeRepartition) Partitions else Positions
    case shuffle: ShuffleExchangeLike if level == Partitions && isFaithful(shuffle) => Not
    case _: BroadcastExchangeLike if level == Partitions => Not
    case _ => level
  }

  private def sortedColumns(sort: SortExec) =
    AttributeSet(sort.sortOrder.map(_.child).collect { case column: Attribute => column })

  private def isRoundRobin(shuffle: ShuffleExchangeLike) =
    shuffle.outputPartitioning.isInstanceOf[RoundRobinPartitioning]

  private def ownNeeds(e: Expression): Observed = e match {
    case _ if e.deterministic => Not
    // These got their seed from Spark, and give other values in each run.
    case Rand(_, true) | Randn(_, true) | _: Uuid => Not
    case _: ExpressionWithRandomSeed | _: MonotonicallyIncreasingID => Positions
    case _: SparkPartitionID => Partitions
    case _ => e.children.map(ownNeeds).foldLeft[Observed](Not)(_ max _)
  }
}
