package io.ferro.files.delta

import scala.collection.mutable

import org.apache.hadoop.fs.Path
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.delta.stats.{DeltaFileStatistics, DeltaJobStatisticsTracker}
import org.apache.spark.sql.execution.datasources.WriteTaskStats
import org.apache.spark.sql.execution.ferro.files.Summarizing

import io.ferro.wire.{Types, Unsupported}

/** Has Delta's own expression make each file's statistics, of aggregates from the device. Throws `Unsupported`. */
private final class FileStatistics(own: DeltaJobStatisticsTracker) extends Summarizing
    with EvalHelper {

  /** `json` reads a row of the `aggregates`. */
  private val (json, asked) = {
    val found = mutable.ArrayBuffer.empty[AggregateFunction]
    def column(aggregate: AggregateFunction) = {
      val bound = BindReferences.bindReference(aggregate, own.dataCols)
      if (!found.contains(bound)) found += bound
      BoundReference(found.indexOf(bound), bound.dataType, nullable = true)
    }
    val json = own.statsColExpr.transformDown { case aggregate: AggregateExpression =>
      aggregate.aggregateFunction match {
        case it @ (_: Min | _: Max) if !Types.isNested(it.dataType) => column(it)
        case it @ Count(Seq(_)) => column(it)
        case Sum(CaseWhen(Seq((IsNull(value), IntegerLiteral(1))), Some(IntegerLiteral(0))), _) =>
          Subtract(column(Count(Literal(1))), column(Count(value)))
        case other => throw Unsupported(s"its statistics have ${other.prettyName}")
      }
    }
    (json, found.toVector)
  }

  override def aggregates: Seq[AggregateFunction] = asked

  override def processStats(stats: Seq[WriteTaskStats], commitTime: Long): Unit =
    own.processStats(stats, commitTime)

  /** Delta's tracker is left with the files that are empty, or that Spark's writer fills after all. */
  override def newTaskInstance(): Summarizing.Task = new Summarizing.Task {
    private val byRows = own.newTaskInstance()
    private val files = mutable.Map.empty[String, InternalRow]
    private lazy val merge = UnsafeProjection.create(asked.indices.map(merged))

    override def newPartition(values: InternalRow): Unit = byRows.newPartition(values)
    override def newFile(path: String): Unit = byRows.newFile(path)
    override def newRow(path: String, row: InternalRow): Unit = byRows.newRow(path, row)
    override def closeFile(path: String): Unit = byRows.closeFile(path)

    override def add(path: String, more: InternalRow): Unit =
      files(path) =
        files.get(path).fold(more)(earlier => merge(new JoinedRow(earlier, more))).copy()

    override def getFinalStats(commitTime: Long): WriteTaskStats = {
      val print = UnsafeProjection.create(Seq(prepareForEval(json)))
      val ours = files.map { case (path, row) => new Path(path).getName -> print(row).getString(0) }
      DeltaFileStatistics(
        byRows.getFinalStats(commitTime).asInstanceOf[DeltaFileStatistics].stats ++ ours)
    }
  }

  /** Of two rows side by side. */
  private def merged(at: Int): Expression = {
    val both =
      Seq(at, asked.length + at).map(BoundReference(_, asked(at).dataType, nullable = true))
    asked(at) match {
      case _: Min => Least(both)
      case _: Max => Greatest(both)
      case _ => Add(both.head, both.last)
    }
  }
}
