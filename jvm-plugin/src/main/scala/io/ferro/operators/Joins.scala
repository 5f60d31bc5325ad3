package io.ferro.operators

import scala.reflect.ClassTag

import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec
import org.apache.spark.sql.execution.joins._
import org.apache.spark.sql.types.{DoubleType, FloatType}

import io.ferro.expr.Failures
import io.ferro.lower.{
  Fusion,
  GpuExec,
  InputOrder,
  LazyColumns,
  Observed,
  Operator,
  Postponed,
  Table
}
import io.ferro.runtime.{NativeRDD, RegroupedRDD}
import io.ferro.wire.Unsupported
import io.ferro.wire.Message.{fromString, record}

/** Every join of Spark's is the one native join. They differ in where their inputs come from. */
private object Joins {
  def all: Seq[Operator[_ <: SparkPlan]] =
    Seq(BroadcastHash, ShuffledHash, SortMerge, NestedLoop, Cartesian)

  private abstract class Join[P <: BaseJoinExec: ClassTag](notes: String)
      extends Operator[P](notes) {

    /** `None` leaves the choice to native code, which sees the sizes. */
    def buildSide(node: P): Option[BuildSide]

    def inputs(node: P, fusion: Fusion): (Postponed, Postponed) =
      (Postponed(fusion.input(node.left)), Postponed(fusion.input(node.right)))

    /** Spark's hash tables give the rows of a key from the last to the first. */
    def lastFirst: Boolean = false

    def kind(node: P): String = node.joinType match {
      case _: InnerLike => "inner"
      case LeftOuter => "left_outer"
      case RightOuter => "right_outer"
      case FullOuter => "full_outer"
      case LeftSemi => "left_semi"
      case LeftAnti => "left_anti"
      case _: ExistenceJoin => "existence"
      case other => throw Unsupported(s"a ${other.sql} join is not supported")
    }

    override def height(node: P): Int = 4

    override def lower(node: P, fusion: Fusion): Table =
      lowerPostponing(node, fusion).finish(node.output)

    override def lowerPostponing(node: P, fusion: Fusion): Postponed = {
      val (leftInput, rightInput) = inputs(node, fusion)
      val used = node.leftKeys ++ node.rightKeys ++ node.condition
      val Postponed(left, leftPending) = leftInput.computeFor(used)
      val Postponed(right, rightPending) = rightInput.computeFor(used)
      val both = left.columns ++ right.columns
      // Ferro would have Spark evaluate the condition on pairs that Spark never reaches.
      val stopsAtFirstMatch = LeftExistence.unapply(node.joinType).isDefined
      // A band changes the order of a row's pairs.
      val mayHaveBand = !fusion.isTrial && Observed.of(node) == Observed.Not
      val join = record(
        "join",
        "left" -> left.operator,
        "right" -> right.operator,
        "left_keys" -> left.expressions(node.leftKeys),
        "right_keys" -> right.expressions(node.rightKeys),
        "condition" -> node.condition.map(condition =>
          fusion.expressions(Seq(condition), both, wholly = stopsAtFirstMatch)),
        "band" -> node.condition.filter(_ => mayHaveBand).flatMap(Bands.of(_, left, right, fusion)),
        "last_first" -> lastFirst,
        "finishes_rows" -> (buildSide(node).isDefined && LazyColumns.isInStage(node)),
        "kind" -> kind(node),
        "build" -> buildSide(node).map(s => fromString(if (s == BuildLeft) "left" else "right"))
      )
      val columns = node.joinType match {
        case _: InnerLike => both
        case ExistenceJoin(exists) => left.columns :+ exists
        case LeftSemi | LeftAnti => left.columns
        case _ => both.map(_.withNullability(true))
      }
      Postponed(fusion.table(join, columns), leftPending ++ rightPending)
    }

    override def keepsOrder(node: P): Boolean = buildSide(node).exists { side =>
      val isOuter = node.joinType == LeftOuter || node.joinType == RightOuter
      !preservesBuildSide(node.joinType, side) && !(isOuter && node.condition.isDefined)
    }

    override def inputOrder(node: P): InputOrder =
      if (keepsOrder(node)) InputOrder.PassedOn else InputOrder.Ignored
  }

  private object BroadcastHash
      extends Join[BroadcastHashJoinExec]("Each executor builds the table once.") {

    override def buildSide(node: BroadcastHashJoinExec): Option[BuildSide] = Some(node.buildSide)

    override def lastFirst: Boolean = true

    override def inputs(node: BroadcastHashJoinExec, fusion: Fusion): (Postponed, Postponed) =
      withBroadcast(node, node.buildSide, fusion)

    override def kind(node: BroadcastHashJoinExec): String =
      if (!node.isNullAwareAntiJoin) super.kind(node)
      else if (node.leftKeys.exists(key => key.dataType == FloatType || key.dataType == DoubleType))
        throw Unsupported("Spark's NOT IN compares floating-point keys by their bits")
      else "null_aware_anti"
  }

  private object ShuffledHash extends Join[ShuffledHashJoinExec]("") {
    override def buildSide(node: ShuffledHashJoinExec): Option[BuildSide] = Some(node.buildSide)
    override def lastFirst: Boolean = true
  }

  private object SortMerge
      extends Join[SortMergeJoinExec]("A hash join, sorted afterwards if the order may matter.") {

    /** Only a left row that streams can stop at its first match, before a pair that fails. */
    override def buildSide(node: SortMergeJoinExec): Option[BuildSide] = {
      val stops = LeftExistence.unapply(node.joinType).isDefined
      Option.when(stops && node.condition.exists(Failures.mayFail))(BuildRight)
    }

    override def hashesSortedInput(node: SortMergeJoinExec, child: Int): Boolean = true
    override def keepsOrder(node: SortMergeJoinExec): Boolean = false

    override def forFirstRows(node: SortMergeJoinExec): Operator[SortMergeJoinExec] =
      if (node.joinType == FullOuter) this else StreamingMerge
  }

  /** One side stays sorted, and streams past the other's table in the order that Spark merges in. */
  private object StreamingMerge extends Join[SortMergeJoinExec]("") {
    override def buildSide(node: SortMergeJoinExec): Option[BuildSide] =
      Some(if (node.joinType == RightOuter) BuildLeft else BuildRight)

    override def hashesSortedInput(node: SortMergeJoinExec, child: Int): Boolean =
      (child == 0) == (node.joinType == RightOuter)
  }

  private object NestedLoop
      extends Join[BroadcastNestedLoopJoinExec](
        "One task if it must find the broadcast rows that match, or that do not.") {

    override def buildSide(node: BroadcastNestedLoopJoinExec): Option[BuildSide] =
      Some(node.buildSide)

    override def inputs(node: BroadcastNestedLoopJoinExec, fusion: Fusion): (Postponed, Postponed) =
      withBroadcast(node, node.buildSide, fusion)

    override def keepsPartitions(node: BroadcastNestedLoopJoinExec): Boolean =
      !preservesBuildSide(node.joinType, node.buildSide)
  }

  private object Cartesian extends Join[CartesianProductExec]("") {
    override def buildSide(node: CartesianProductExec): Option[BuildSide] = None

    /** A task for each pair of partitions. */
    override def inputs(node: CartesianProductExec, fusion: Fusion): (Postponed, Postponed) = {
      lazy val left = fusion.separately(_.input(node.left))
      lazy val right = fusion.separately(_.input(node.right))
      lazy val pairs = for (l <- left.partitions.indices; r <- right.partitions.indices)
        yield (l, r)
      def side(plan: SparkPlan, rdd: => NativeRDD, partitions: => Seq[Int]) =
        Postponed(fusion.batches(plan.output)(RegroupedRDD.of(rdd, partitions.map(Seq(_)))))
      (side(node.left, left, pairs.map(_._1)), side(node.right, right, pairs.map(_._2)))
    }
  }

  /** Whether the output depends on a build row's matches among all rows of the other side. */
  private def preservesBuildSide(joinType: JoinType, side: BuildSide) = joinType match {
    case _: InnerLike => false
    case FullOuter => true
    case RightOuter => side == BuildRight
    case _ => side == BuildLeft
  }

  private def withBroadcast(node: BaseJoinExec, side: BuildSide, fusion: Fusion) = {
    def broadcast(child: SparkPlan) = {
      val table = fusion.broadcast(child)
      // An exchange whose types are supported is about to be replaced too.
      if (child.isInstanceOf[BroadcastExchangeExec] || GpuExec.gives(child)) Postponed(table)
      else throw Unsupported("Spark has built its broadcast side")
    }
    def streamed(child: SparkPlan) =
      if (preservesBuildSide(node.joinType, side))
        Postponed(
          fusion.batches(child.output)(RegroupedRDD.single(fusion.separately(_.input(child)))))
      else fusion.lazyInput(node, child)

    if (side == BuildLeft) (broadcast(node.left), streamed(node.right))
    else (streamed(node.left), broadcast(node.right))
  }
}
