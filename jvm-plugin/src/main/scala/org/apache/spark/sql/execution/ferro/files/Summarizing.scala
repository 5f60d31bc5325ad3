package org.apache.spark.sql.execution.ferro.files

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.aggregate.{AggregateFunction, Count, Max, Min}
import org.apache.spark.sql.execution.datasources.{WriteJobStatsTracker, WriteTaskStatsTracker}

import io.ferro.lower.Inputs
import io.ferro.wire.Message
import io.ferro.wire.Message.{fromInt, record}

/**
 * A tracker that would read the rows of a write. If Ferro writes them, it gets aggregates of them instead.
 * A write has one at most.
 */
trait Summarizing extends WriteJobStatsTracker {

  /** Each is a `Min`, a `Max` or a `Count` of a flat value, and is bound to the file's columns. */
  def aggregates: Seq[AggregateFunction]

  override def newTaskInstance(): Summarizing.Task
}

object Summarizing {
  trait Task extends WriteTaskStatsTracker {

    /** The aggregates of some more rows of an open file. */
    def add(path: String, aggregates: InternalRow): Unit
  }

  private[files] def reduction(aggregate: AggregateFunction, inputs: Inputs): Message = {
    def input(value: Expression) = "input" -> fromInt(inputs.positionOf(value))
    (aggregate: @unchecked) match {
      case Min(value) => record("min", input(value))
      case Max(value) => record("max", input(value))
      case Count(Seq(value)) if value.nullable => record("count", input(value))
      case Count(_) => record("count", "input" -> Option.empty[Message])
    }
  }
}
