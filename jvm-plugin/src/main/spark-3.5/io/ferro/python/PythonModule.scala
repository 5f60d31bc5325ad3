package io.ferro.python

import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.PythonMapInArrowExec

import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

final class PythonModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(MapInGpu)
}

private object ArrowMap {
  type Exec = PythonMapInArrowExec

  def profile(node: Exec): Option[ResourceProfile] = None
}
