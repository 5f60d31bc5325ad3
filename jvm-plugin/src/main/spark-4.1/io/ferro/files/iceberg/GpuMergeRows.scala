package io.ferro.files.iceberg

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.logical.MergeRows._
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.v2.MergeRowsExec
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{IntegerType, LongType}
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.roaringbitmap.longlong.Roaring64Bitmap

import io.ferro.batch.PackedBatch
import io.ferro.lower._
import io.ferro.runtime.BatchesToRowsRDD
import io.ferro.wire.Unsupported

/** The row logic of `MERGE`. It extends the node that it replaces, whose counts a commit looks for. */
private final class GpuMergeRows(merge: MergeRowsExec)
    extends MergeRowsExec(
      merge.isSourceRowPresent,
      merge.isTargetRowPresent,
      merge.matchedInstructions,
      merge.notMatchedInstructions,
      merge.notMatchedBySourceInstructions,
      merge.checkCardinality,
      merge.output,
      merge.child
    )
    with GpuExec {

  private def clauses =
    Seq(matchedInstructions, notMatchedInstructions, notMatchedBySourceInstructions)

  override def supportsColumnar: Boolean = true
  override def simpleString(maxFields: Int): String =
    withSparkParts("Gpu" + merge.simpleString(maxFields))

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    Fusion.run(sparkContext, largeTasks = false)(fusion => fusion.onBehalfOf(this)(lower(fusion)))

  override protected def doExecute(): RDD[InternalRow] = new BatchesToRowsRDD(doExecuteColumnar())

  private def lower(fusion: Fusion): Table = {
    val (instructions, isMatched) = (clauses.flatten, And(isSourceRowPresent, isTargetRowPresent))
    val firsts = clauses.scanLeft(0)(_ + _.length)
    val choices = clauses.zip(firsts).map { case (clause, first) =>
      firstOf(clause.zipWithIndex.map { case (it, at) => it.condition -> Literal(first + at) })
    }
    val choice = Alias(
      firstOf(Seq(isMatched, isSourceRowPresent, isTargetRowPresent).zip(choices)),
      "choice")()
    val chosen = fusion.input(child).project(child.output :+ choice)
    def is(at: Int) = EqualTo(choice.toAttribute, Literal(at))

    val counted = chosen.count(for ((metrics, at) <- counts.zipWithIndex; metric <- metrics)
      yield is(at) -> metric)
    val checked =
      child.output.find(it => checkCardinality && conf.resolver(it.name, ROW_ID)).fold(counted) {
        id => counted.tell(Seq(child.output.indexOf(id)), Some(isMatched))(new OneMatchEach)
      }
    val copies =
      firstOf(instructions.indices.map(at => is(at) -> Literal(instructions(at).outputs.length)))
    val copy = Table.newColumn(IntegerType, nullable = false)
    val rows =
      checked.project(checked.columns :+ copies).followedBy("repeat").named(checked.columns :+ copy)
    val outputs =
      for ((it, at) <- instructions.zipWithIndex; (row, number) <- it.outputs.zipWithIndex)
        yield And(is(at), EqualTo(copy, Literal(number))) -> row
    rows.project(output.indices.map { at =>
      val values = outputs.map { case (condition, row) => condition -> row(at) }
      values.map(_._2).distinct match {
        case Seq() => Literal(null, output(at).dataType)
        case Seq(same) => same
        case _ => CaseWhen(values.init, values.last._2)
      }
    }).named(output)
  }

  private def firstOf(numbers: Seq[(Expression, Expression)]): Expression =
    if (numbers.isEmpty) Literal(null, IntegerType) else CaseWhen(numbers)

  /** The metrics that each instruction adds to. */
  private def counts: Seq[Seq[SQLMetric]] = clauses.zipWithIndex.flatMap { case (clause, kind) =>
    def both(change: String) =
      Seq(change, (if (kind == 2) "NotMatchedBySource" else "Matched") + change)
    clause.map {
      case Keep(Copy, _, _) => Seq("Copied")
      case Keep(Insert, _, _) => Seq("Inserted")
      case Keep(Update, _, _) | _: Split => both("Updated")
      case _ => both("Deleted")
    }.map(_.map(name => longMetric(s"numTargetRows$name")))
  }

  override def canEqual(other: Any): Boolean = other.isInstanceOf[GpuMergeRows]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)

  override def makeCopy(arguments: Array[AnyRef]): SparkPlan = {
    val copy = new GpuMergeRows(merge.makeCopy(arguments).asInstanceOf[MergeRowsExec])
    copy.copyTagsFrom(this)
    copy
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    new GpuMergeRows(merge.copy(child = newChild))
}

private object GpuMergeRows extends OwnReplacement {
  override def claims(node: SparkPlan): Boolean = node.getClass == classOf[MergeRowsExec]

  override def inputOrder: InputOrder = InputOrder.Ignored

  override def of(node: SparkPlan, trial: Fusion): SparkPlan = {
    if (!node.expressions.forall(_.deterministic))
      throw Unsupported("a clause is not deterministic")
    val gpu = new GpuMergeRows(node.asInstanceOf[MergeRowsExec])
    gpu.lower(trial)
    gpu.copyTagsFrom(node)
    SparkCalls.mark(gpu, trial.sparkParts, trial.leavesRows)
    gpu
  }
}

private final class OneMatchEach extends Listener {
  override protected def listen(): Array[Byte] => Unit = {
    val matched = new Roaring64Bitmap
    packed => {
      val batch = PackedBatch(Array(LongType), packed)
      val ids = batch.column(0)
      for (row <- 0 until batch.numRows) {
        if (matched.contains(ids.getLong(row))) throw Shim.mergeCardinalityViolation
        matched.add(ids.getLong(row))
      }
    }
  }
}
