package io.ferro.python

import scala.collection.mutable

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.sql.execution.python.{EvalPythonExec, ScalarCalls, ScalarFunctions}
import org.apache.spark.sql.types.DataType

import io.ferro.batch.PackedBatch
import io.ferro.expr.SparkPart
import io.ferro.lower.{Fusion, Table}
import io.ferro.runtime.{Held, KeepingRDD, KeptBatch, NativeRDD}
import io.ferro.wire.Unsupported

/** UDFs that Python computes. Only their arguments leave the device. */
private object ScalarUdfs {

  def lower(node: EvalPythonExec, fusion: Fusion, reason: String)(
      functions: ScalarCalls => ScalarFunctions): Table = {
    val calls = new ScalarCalls(node.udfs)
    if (!calls.arguments.forall(_.deterministic))
      throw Unsupported(s"$reason, with an argument that is not deterministic")
    val parts = node.udfs.map(SparkPart(_, None, reason))
    fusion.through(parts, node.output)(
      _.input(node.child).project(node.child.output ++ calls.arguments)) {
      new AppendingRDD(_, node.child.output.length, functions(calls), Table.types(node.resultAttrs))
    }
  }
}

/**
 * Sends `functions` the columns of `input` after the first `width`, and puts the results in their place.
 * The rows wait on the device, where they can spill, however far Python reads ahead.
 */
private final class AppendingRDD(
    input: NativeRDD,
    width: Int,
    functions: ScalarFunctions,
    resultTypes: Array[DataType])
    extends KeepingRDD(
      input,
      Array.range(0, width) ++ resultTypes.indices.map(input.types.length + _),
      input.types.take(width) ++ resultTypes) {

  override protected def results(
      inputs: Iterator[KeptBatch],
      held: Held,
      partition: Partition,
      context: TaskContext): Iterator[KeptBatch] = {
    val waiting = mutable.Queue.empty[KeptBatch]
    val arguments = inputs.tapEach(waiting += _).flatMap { batch =>
      val packed = batch.packed(Array.range(width, input.types.length))
      packed.map(PackedBatch(input.types.drop(width), _))
    }
    var answered = 0
    functions(arguments, context).flatMap { packed =>
      Iterator.unfold(0) { from =>
        Option.when(from < PackedBatch.rowsIn(packed)) {
          val both = held.add(waiting.head.beside(answered, packed, from, resultTypes))
          answered = (answered + both.rows) % waiting.head.rows
          if (answered == 0) held.free(waiting.dequeue())
          (both, from + both.rows)
        }
      }
    }
  }
}
