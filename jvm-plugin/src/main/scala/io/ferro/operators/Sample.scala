package io.ferro.operators

import java.util.Random

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback
import org.apache.spark.sql.execution.SampleExec
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.types.{DataType, IntegerType}
import org.apache.spark.util.random.PoissonSampler

import io.ferro.lower.{Fusion, Operator, Postponed, Table}

private object Sample extends Operator[SampleExec]("It picks Spark's rows for a seed.") {
  override def height(node: SampleExec): Int = 4

  override def lower(node: SampleExec, fusion: Fusion): Table =
    lowerPostponing(node, fusion).finish(node.output)

  override def lowerPostponing(node: SampleExec, fusion: Fusion): Postponed =
    fusion.lazyInput(node, node.child).map { input =>
      def drawing(generator: Expression) = Draw.append(input, Seq(Draw.of(generator)), None)
      if (node.withReplacement)
        drawing(Copies(node.upperBound - node.lowerBound, Shim.seed(node))).followedBy("repeat")
      else {
        val drawn = drawing(Rand(Shim.seed(node)))
        val x = drawn.columns.last
        drawn.filter(And(
          GreaterThanOrEqual(x, Literal(node.lowerBound)),
          LessThan(x, Literal(node.upperBound))))
      }
    }
}

/** How many times a sample with replacement has each row. A task's seed is the one for its number. */
final case class Copies(fraction: Double, seed: Long)
    extends LeafExpression
    with Nondeterministic
    with CodegenFallback {
  @transient private lazy val sampler = new PoissonSampler[InternalRow](fraction, false)

  override def dataType: DataType = IntegerType
  override def nullable: Boolean = false

  override protected def initializeInternal(partition: Int): Unit = {
    val seeds = new Random(seed)
    sampler.setSeed(Iterator.continually(seeds.nextLong()).drop(partition).next())
  }

  override protected def evalInternal(row: InternalRow): Any = sampler.sample()
}
