package io.ferro.files.iceberg

import org.apache.iceberg.MetadataColumns.{LAST_UPDATED_SEQUENCE_NUMBER, ROW_ID}
import org.apache.iceberg.io.WriteResult
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.{InternalRow, ProjectingInternalRow}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.util.RowDeltaUtils._
import org.apache.spark.sql.connector.write.{DataWriterFactory, DeltaWriterFactory}
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.datasources.v2._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{IntegerType, LongType, ObjectType, StructType}

import io.ferro.lower.{Fusion, GpuExec, SparkCalls, Table}
import io.ferro.runtime.{BatchesToRowsRDD, NativeMetrics, RowsToBatchesRDD, Slot}
import io.ferro.wire.Unsupported

/**
 * Writes the files of `write`, a node of Spark's. Each task gives one row, which inserts its `WriteResult`, to a copy
 * of that node above. This has Iceberg commit them.
 */
private final case class GpuWriteIceberg(
    child: SparkPlan,
    @transient write: GpuWriteIceberg.Original)
    extends UnaryExecNode
    with GpuExec {

  override lazy val output: Seq[Attribute] = Seq(
    AttributeReference(OPERATION_COLUMN, IntegerType, nullable = false)(),
    AttributeReference("files", ObjectType(classOf[WriteResult]), nullable = false)())

  override def producedAttributes: AttributeSet = outputSet

  @transient private lazy val nativeMetrics = new NativeMetrics(sparkContext)

  @transient override lazy val metrics: Map[String, SQLMetric] =
    nativeMetrics.byName - "numOutputRows" ++ sparkCallMetrics.toSeq.flatMap(_.byName)

  override protected def doExecute(): RDD[InternalRow] = {
    val batches = RowsToBatchesRDD.unlessFromBatches(child.execute(), Table.types(child.output))
    val factory = write.node.write.toBatch.createBatchWriterFactory(() => 0)
    val (task, deletes) =
      (new IcebergWriteTask(factory, write.layout.target), write.deletes(factory))
    val keys = Fusion.run(sparkContext, largeTasks = false) { fusion =>
      val rows = fusion.batches(child.output)(batches)
      fusion.onBehalfOf(this)(write.lower(rows, fusion.slot(task), deletes.get))
        .followedBy("measured", "id" -> fusion.measure(nativeMetrics), "name" -> nodeName)
    }
    new BatchesToRowsRDD(keys).mapPartitions { keys =>
      val result = WriteResult.builder.addDataFiles(task.run(keys).toSeq: _*)
      deletes.foreach(it => result.add(it.finish()))
      Iterator.single(InternalRow(INSERT_OPERATION, result.build()))
    }
  }

  override protected def stringArgs: Iterator[Any] = Iterator(write.node.write)

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

private object GpuWriteIceberg {

  /** The same write, with this node below it. */
  def below(node: V2ExistingTableWriteExec, trial: Fusion): SparkPlan = {
    val original = new Original(node)
    original.lower(trial.input(node.query), files = 0, deletes = null)
    val (files, write) = (GpuWriteIceberg(node.query, original), new OfFiles(node.write))
    SparkCalls.mark(files, trial.sparkParts, trial.leavesRows)
    val above = node match {
      case it: AppendDataExec => it.copy(files, write = write)
      case it: OverwriteByExpressionExec => it.copy(files, write = write)
      case it: OverwritePartitionsDynamicExec => it.copy(files, write = write)
      case it: ReplaceDataExec =>
        it.copy(files, projections = it.projections.copy(metadataProjection = None), write = write)
      case it: WriteDeltaExec =>
        val result = ProjectingInternalRow(
          new StructType().add("files", files.output.last.dataType),
          IndexedSeq(1))
        it.copy(
          files,
          projections = it.projections.copy(Some(result), metadataProjection = None),
          write = write)
      case _ => throw Unsupported("Ferro has no such operator")
    }
    above.copyTagsFrom(node)
    above
  }

  /** What Spark's node would do with each row. For a command that changes rows, the first column says. */
  final class Original(val node: V2ExistingTableWriteExec) {
    lazy val layout: IcebergLayout = new IcebergLayout(node.write)

    def deletes(factory: DataWriterFactory): Option[PositionDeletes] = Some(node).collect {
      case it: WriteDeltaExec =>
        new PositionDeletes(factory.asInstanceOf[DeltaWriterFactory], it.projections)
    }

    def lower(rows: Table, files: Int, deletes: => Slot): Table = {
      def is(operation: Int) = EqualTo(rows.column(0), Literal(operation))
      def stored(
          data: ProjectingInternalRow,
          metadata: ProjectingInternalRow,
          keepsMetadata: Int) = {
        def lineage = Seq(ROW_ID, LAST_UPDATED_SEQUENCE_NUMBER).map { field =>
          val value = rows.column(metadata.colOrdinals(metadata.schema.fieldIndex(field.name)))
          If(is(keepsMetadata), value, Literal(null, LongType))
        }
        data.colOrdinals.map(rows.column) ++ (if (layout.keepsLineage) lineage else Nil)
      }
      node match {
        case WriteDeltaExec(_, _, columns, _) =>
          val (data, metadata) = columns.rowProjection.zip(columns.metadataProjection).getOrElse {
            throw Unsupported("it only deletes rows, and so has no data files")
          }
          val positions = metadata.colOrdinals ++ columns.rowIdProjection.colOrdinals
          val added = rows.tell(positions, Some(is(DELETE_OPERATION)))(deletes).filter(Not(
            is(DELETE_OPERATION)))
          layout.lower(added, stored(data, metadata, REINSERT_OPERATION), files)
        case ReplaceDataExec(_, _, columns, _) if columns.metadataProjection.isDefined =>
          val metadata = columns.metadataProjection.get
          layout.lower(
            rows,
            stored(columns.rowProjection, metadata, WRITE_WITH_METADATA_OPERATION),
            files)
        case _ => layout.lower(rows, rows.columns.indices.map(rows.column), files)
      }
    }
  }
}
