package io.ferro.plan

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution._
import org.apache.spark.sql.types._

import io.ferro.lower.{GpuExec, GpuOperator, GpuTransition, SparkCalls}

/**
 * Gives back to Spark the work that would cost more to move to the device than it saves there.
 *
 * Costs are for one row, in steps of a simple operation such as an addition. A join, an aggregate,
 * a sort, a window, a scan or an exchange always pays for itself, and for all that is next to it.
 */
private final class Islands(fallbacks: Fallbacks) {
  import Islands._

  def prune(plan: SparkPlan): SparkPlan = prune(plan, None)

  /** `reader` is the node above, if that is Ferro's. */
  private def prune(plan: SparkPlan, reader: Option[SparkPlan]): SparkPlan = plan match {
    case top: GpuOperator if reader.isEmpty && island(top).exists(isSmall) =>
      giveBack(top, "moving its rows to the GPU and back would cost more than it saves")
    case project: GpuOperator if onlyCallsSpark(project) && isAtEdge(project, reader) =>
      val parts = SparkCalls.describe(project).mkString("; ")
      giveBack(project, s"Spark would do nearly all of its work ($parts)")
    case _: GpuTransition => plan
    case _ => plan.mapChildren(prune(_, Some(plan).filter(_.isInstanceOf[GpuExec])))
  }

  private def giveBack(gpu: GpuOperator, reason: String): SparkPlan = {
    fallbacks.report(gpu.original, reason)
    gpu.original.mapChildren(prune)
  }
}

private object Islands {

  /** One value, one way between the JVM and the device. */
  private val MoveSteps = 10

  /** A function of a string, a binary or a nested value. */
  private val TextSteps = 30

  /** The Gpu nodes from `top` down to Spark's, if they only compute on rows or pass them on. */
  private def island(top: SparkPlan): Option[Seq[GpuOperator]] = top match {
    case gpu: GpuOperator if isLight(gpu.original) || SparkCalls.areInPython(gpu) =>
      val below = gpu.children.map(island)
      Option.when(below.forall(_.isDefined))(gpu +: below.flatten.flatten)
    case other => Option.unless(GpuExec.gives(other))(Nil)
  }

  private def isLight(node: SparkPlan) = node match {
    case _: ProjectExec | _: FilterExec | _: UnionExec | _: CoalesceExec => true
    case _: BaseLimitExec | _: CollectLimitExec => true
    case _ => false
  }

  private def isSmall(island: Seq[GpuOperator]): Boolean = {
    val inputs = island.flatMap(_.children).filterNot(GpuExec.gives)
    val moved = (island.head +: inputs).map(_.output.length.max(1)).sum
    island.map(saving).sum < MoveSteps * moved
  }

  private def onlyCallsSpark(gpu: GpuOperator) =
    gpu.original.isInstanceOf[ProjectExec] && SparkCalls.of(gpu).nonEmpty && saving(gpu) < 0

  /** Not below a join or a limit, whose dropped rows only a Gpu projection can skip. */
  private def isAtEdge(project: GpuOperator, reader: Option[SparkPlan]) = reader.forall {
    case gpu: GpuOperator if gpu.children.length > 1 || isLight(gpu.original) => false
    case _ => !project.children.exists(GpuExec.gives)
  }

  /** The steps that the kernels take from Spark, less the moves for the parts that they lack. */
  private def saving(gpu: GpuOperator): Int = {
    val parts = SparkCalls.of(gpu).map(_.expression)
    def kernelSteps(e: Expression): Int =
      if (parts.exists(_.semanticEquals(e))) 0 else steps(e) + e.children.map(kernelSteps).sum
    val moved = parts.length + AttributeSet(parts).size
    gpu.original.expressions.map(kernelSteps).sum - MoveSteps * moved
  }

  private def steps(e: Expression): Int = e match {
    case _ if e.children.isEmpty => 0
    case _: Alias | _: TaggingExpression => 0
    case _: BinaryComparison | _: IsNull | _: IsNotNull | _: In | _: InSet => 1
    case _: If | _: CaseWhen | _: Coalesce | _: GetStructField => 1
    case _ => if ((e +: e.children).exists(part => isLong(part.dataType))) TextSteps else 1
  }

  private def isLong(dataType: DataType) = dataType match {
    case _: StringType | BinaryType | _: ArrayType | _: MapType | _: StructType => true
    case _ => false
  }
}
