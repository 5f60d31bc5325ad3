package io.ferro.operators

import org.apache.spark.sql.execution.{CoalesceExec, SparkPlan, UnionExec}
import org.apache.spark.sql.execution.ferro.shim.Shim

import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.runtime.RegroupedRDD

/** Operators that only choose which task reads which partitions. */
private object Unions {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Union, Coalesce)

  private object Union extends Operator[UnionExec] {
    override def lower(node: UnionExec, fusion: Fusion): Table = fusion.batches(node.output) {
      val inputs = node.children.map(child => fusion.separately(_.input(child))).toVector
      val partitions = inputs.indices.flatMap(i => inputs(i).partitions.indices.map((i, _)))
      val groups = node.outputPartitioning match {
        case other if !Shim.isShared(other) => partitions.map(Seq(_))
        // Inputs that are partitioned alike stay so, and Spark has left out a shuffle for it.
        case shared =>
          val byIndex = partitions.groupBy(_._2)
          Vector.tabulate(shared.numPartitions)(byIndex.getOrElse(_, Nil))
      }
      new RegroupedRDD(inputs, groups)
    }
  }

  private object Coalesce extends Operator[CoalesceExec] {
    override def lower(node: CoalesceExec, fusion: Fusion): Table = fusion.batches(node.output) {
      val input = fusion.separately(_.input(node.child))
      if (node.numPartitions == 1) RegroupedRDD.single(input)
      else input.coalesce(node.numPartitions)
    }
  }
}
