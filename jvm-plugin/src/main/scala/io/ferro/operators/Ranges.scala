package io.ferro.operators

import org.apache.spark.sql.execution._
import org.apache.spark.sql.types.LongType

import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.runtime.{ParameterRDD, ParameterSlot}
import io.ferro.wire.{Message, Unsupported}
import io.ferro.wire.Message.{record, struct}

/** Operators that make rows out of nothing. */
private object Ranges {
  def all: Seq[Operator[_ <: SparkPlan]] = Seq(Range, OneRow)

  private object Range extends Operator[RangeExec] {
    override def lower(node: RangeExec, fusion: Fusion): Table = {
      if (!node.numElements.isValidLong) throw Unsupported("the range has 2^63 rows or more")
      def rowsBefore(task: Int) = node.numElements * task / node.numSlices
      val tasks = if (node.isEmptyRange) 0 else node.numSlices
      numbers(
        fusion,
        Seq.tabulate(tasks) { task =>
          val first = rowsBefore(task) * node.step + node.start
          slice(first.toLong, node.step, (rowsBefore(task + 1) - rowsBefore(task)).toLong)
        }
      )
    }
  }

  private object OneRow extends Operator[OneRowRelationExec]("A `SELECT` with no `FROM`.") {
    override def height(node: OneRowRelationExec): Int = 3

    /** In Spark 3.5 it is one of the scans of an RDD. */
    override def claims(node: OneRowRelationExec): Boolean = node.nodeName.contains("OneRow")

    override def lower(node: OneRowRelationExec, fusion: Fusion): Table =
      numbers(fusion, Seq(slice(0, 1, 1))).keep(0)
  }

  private def slice(first: Long, step: Long, rows: Long) =
    struct("first" -> first, "step" -> step, "rows" -> rows)

  private def numbers(fusion: Fusion, slices: => Seq[Message]) = {
    val slot = fusion.slot(new ParameterSlot(new ParameterRDD(fusion.spark, slices)))
    fusion.table(record("range", "slot" -> slot), Seq(Table.newColumn(LongType)))
  }
}
