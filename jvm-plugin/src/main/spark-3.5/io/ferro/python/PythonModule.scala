package io.ferro.python

import org.apache.spark.sql.execution.SparkPlan

import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

final class PythonModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(MapInGpu)
}
