package io.ferro.operators

import org.apache.spark.sql.catalyst.expressions.PythonUDF
import org.apache.spark.sql.execution.python.{GpuFunction, MapInArrowExec}

import io.ferro.Settings
import io.ferro.plan.{Fusion, Table}
import io.ferro.runtime.PythonMapRDD
import io.ferro.wire.Unsupported

/** `ferro.map_in_gpu` is a `mapInArrow` whose function has this name, and also takes parcels. */
private object MapInGpu
    extends Operator[MapInArrowExec]("Only as [`ferro.map_in_gpu`](python.md) makes it.") {
  private val FunctionName = "ferro.map_in_gpu"

  override def inputOrder(node: MapInArrowExec): InputOrder = InputOrder.Needed

  override def lower(node: MapInArrowExec, fusion: Fusion): Table = node.func match {
    case udf: PythonUDF if udf.name == FunctionName =>
      fusion.batches(node.output) {
        val input = fusion.separately(_.input(node.child).project(udf.children))
        val function = new GpuFunction(udf, Table.types(node.output))
        new PythonMapRDD(input, function, Settings.PythonWorkers(node.conf))
      }
    case _ => throw Unsupported(s"its function takes Arrow batches, unlike one for $FunctionName")
  }
}
