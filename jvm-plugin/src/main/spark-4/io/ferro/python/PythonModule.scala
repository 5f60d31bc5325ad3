package io.ferro.python

import org.apache.spark.resource.ResourceProfile
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.python.MapInArrowExec

import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

final class PythonModule extends FerroModule {
  override def operators: Seq[Operator[_ <: SparkPlan]] =
    Seq(MapInGpu, CompiledUdfs) ++ ArrowOperators.all
}

private object ArrowMap {
  type Exec = MapInArrowExec

  def profile(node: Exec): Option[ResourceProfile] = node.profile
}
