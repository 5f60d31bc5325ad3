package io.ferro.files.delta

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.delta.constraints._
import org.apache.spark.sql.delta.constraints.Constraints.NotNull
import org.apache.spark.sql.execution.{SparkPlan, SparkStrategy}

import io.ferro.expr.Raises
import io.ferro.lower.{Fusion, Operator, Table}

/** A table's `NOT NULL` and `CHECK` constraints, and those of its generated columns. */
private object Constraints extends PredicateHelper {
  def strategy: SparkStrategy = DeltaInvariantCheckerStrategy

  def operators: Seq[Operator[_ <: SparkPlan]] = Seq(Checker)

  private object Checker extends Operator[DeltaInvariantCheckerExec] {
    override def lower(node: DeltaInvariantCheckerExec, fusion: Fusion): Table = {
      val tests = node.constraints.map { check =>
        val holds =
          if (check.constraint.isInstanceOf[NotNull]) IsNotNull(check.child) else check.child
        If(holds, Literal(true), Raises(check))
      }
      val rows = fusion.input(node.child)
      if (tests.isEmpty) rows else rows.filter(buildBalancedPredicate(tests, And))
    }
  }
}
