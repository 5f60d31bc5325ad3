package io.ferro.lower

import org.apache.spark.broadcast.Broadcast
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, SortOrder}
import org.apache.spark.sql.catalyst.plans.physical.{BroadcastPartitioning, Partitioning}
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.ferro.shim.CollectRows
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.runtime.{CheckpointRDD, FromCheckpointRDD, Relation, ResultRDD, RowsToBatchesRDD}

/** A node that changes only the form of its child's rows. */
sealed trait GpuTransition extends UnaryExecNode with GpuExec {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
}

final case class GpuColumnarToRow(child: SparkPlan)
    extends ColumnarToRowTransition
    with GpuTransition {

  /** Listeners ask the root of a plan for the query's rows. */
  @transient override lazy val metrics: Map[String, SQLMetric] =
    child.metrics.filter(_._1 == "numOutputRows")

  override protected def doExecute(): RDD[InternalRow] =
    new ResultRDD(child.executeColumnar(), Table.types(output))

  override def executeCollect(): Array[InternalRow] = Some(child)
    .collect { case gpu: GpuOperator => gpu.operator.collect(gpu.original) }
    .flatten
    .getOrElse(CollectRows(execute(), output.length))

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

final case class GpuRowToColumnar(child: SparkPlan)
    extends RowToColumnarTransition
    with GpuTransition {

  override def supportsColumnar: Boolean = true

  override protected def doExecute(): RDD[InternalRow] = child.execute()

  override protected def doExecuteColumnar(): RDD[ColumnarBatch] =
    checkpointed(child).getOrElse(new RowsToBatchesRDD(child.execute(), Table.types(output)))

  private def checkpointed(plan: SparkPlan): Option[RDD[ColumnarBatch]] = plan match {
    case WholeStageCodegenExec(only) => checkpointed(only)
    case scan: RDDScanExec =>
      Some(scan.rdd).collect {
        case stored: CheckpointRDD if stored.storesBytes =>
          new FromCheckpointRDD(stored, scan.longMetric("numOutputRows"))
      }
    case _ => None
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

/** Broadcasts a Ferro broadcast again, in the form that a join on Spark reads. */
final case class GpuBroadcastToRows(child: SparkPlan) extends GpuTransition {

  override def doExecuteBroadcast[T](): Broadcast[T] = {
    val mode = child.outputPartitioning.asInstanceOf[BroadcastPartitioning].mode
    val relation = child.executeBroadcast[Relation]().value
    val rows = relation.rows(Table.types(output)).map(_.copy())
    sparkContext.broadcast(mode.transform(rows, Some(relation.rowCount))).asInstanceOf[Broadcast[T]]
  }

  override protected def doExecute(): RDD[InternalRow] = child.execute()

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}
