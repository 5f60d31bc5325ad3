package org.apache.spark.sql.execution.ferro.broadcast

import java.util.concurrent.{Future => JavaFuture}

import scala.concurrent.duration.Duration

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, BindReferences, Expression}
import org.apache.spark.sql.catalyst.plans.QueryPlan
import org.apache.spark.sql.errors.QueryExecutionErrors
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.ferro.shim.Shim
import org.apache.spark.util.ThreadUtils

import io.ferro.lower.{GpuExec, Table}
import io.ferro.runtime.Relation

/** For dynamic partition pruning: the distinct `buildKeys` at `indices` in a join's broadcast. */
final case class GpuSubqueryBroadcast(
    name: String,
    indices: Seq[Int],
    buildKeys: Seq[Expression],
    child: SparkPlan)
    extends BaseSubqueryExec
    with UnaryExecNode
    with GpuExec {

  @transient private lazy val onSpark = Shim.subqueryBroadcast(name, indices, buildKeys, child)

  override def output: Seq[Attribute] = onSpark.output

  @transient private lazy val keys: JavaFuture[Array[InternalRow]] =
    SQLExecution.withThreadLocalCaptured(session, SubqueryBroadcastExec.executionContext) {
      child.executeBroadcast[Any]().value match {
        case relation: Relation => distinctKeys(relation)
        case _ => onSpark.executeCollect()
      }
    }

  /** A row with a null in any key joins with nothing. */
  private def distinctKeys(relation: Relation): Array[InternalRow] = {
    val bound = BindReferences.bindReferences(buildKeys, child.output).toVector
    relation
      .rows(Table.types(child.output))
      .map(row => bound.map(_.eval(row)))
      .filterNot(_.contains(null))
      .map(values => InternalRow.fromSeq(indices.map(i => InternalRow.copyValue(values(i)))))
      .distinct
      .toArray
  }

  override protected def doPrepare(): Unit = keys

  override def executeCollect(): Array[InternalRow] = ThreadUtils.awaitResult(keys, Duration.Inf)

  override protected def doExecute(): RDD[InternalRow] =
    throw QueryExecutionErrors.executeCodePathUnsupportedError(nodeName)

  override protected def doCanonicalize(): SparkPlan = {
    val normalized = buildKeys.map(QueryPlan.normalizeExpressions(_, child.output))
    GpuSubqueryBroadcast("pruning", indices, normalized, child.canonicalized)
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan =
    copy(child = newChild)
}
