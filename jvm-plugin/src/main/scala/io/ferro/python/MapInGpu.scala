package io.ferro.python

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.execution.python.GpuFunction
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.conf.Settings
import io.ferro.lower.{Fusion, InputOrder, Operator, Table}

/** `ferro.map_in_gpu` is a `mapInArrow` whose function has this name, and also takes parcels. */
private object MapInGpu
    extends Operator[ArrowMap.Exec](
      "As [`ferro.map_in_gpu` and `ferro.gpu_group`](python.md) make it.") {
  private val FunctionName = "ferro.map_in_gpu"

  override def inputOrder(node: ArrowMap.Exec): InputOrder = InputOrder.Needed

  override def claims(node: ArrowMap.Exec): Boolean = udf(node).name == FunctionName

  override def lower(node: ArrowMap.Exec, fusion: Fusion): Table = fusion.batches(node.output) {
    val input = fusion.separately(_.input(node.child).project(udf(node).children))
    val function = new GpuFunction(udf(node), Table.types(node.output))
    val workers = Settings.PythonWorkers(node.conf)
    val mapped = new PythonMapRDD(input, function, workers, isGroup = node.isBarrier)
    ArrowMap.profile(node).fold[RDD[ColumnarBatch]](mapped)(mapped.withResources)
  }

  private def udf(node: ArrowMap.Exec) = node.func.asInstanceOf[PythonUDF]
}
