package io.ferro.runtime

import scala.reflect.{ClassTag, classTag}

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.ferro.shim.{BytesStoringRDD, SparkInternals}
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.{PackedBatch, RowPacker, RowReader}

/** A query's result. A `Dataset` maps its plan's rows to rows in one place: it copies them for a checkpoint. */
final class ResultRDD(batches: RDD[ColumnarBatch], types: Array[DataType])
    extends BatchesToRowsRDD(batches) {

  override def map[U: ClassTag](f: InternalRow => U): RDD[U] =
    if (classTag[U] == classTag[InternalRow] && SparkInternals.isDatasets(f))
      new CheckpointRDD(firstParent[ColumnarBatch], types).asInstanceOf[RDD[U]]
    else super.map(f)
}

/** The rows of a checkpoint. A local one stores packed batches, which Ferro reads back as they are. */
final class CheckpointRDD(batches: RDD[ColumnarBatch], val types: Array[DataType])
    extends BytesStoringRDD(batches) {

  // A field for `batches` would keep the lineage that the checkpoint is there to cut.
  override protected def getPartitions: Array[Partition] = firstParent[ColumnarBatch].partitions

  override protected def computeBytes(
      partition: Partition,
      context: TaskContext): Iterator[Array[Byte]] =
    firstParent[ColumnarBatch].iterator(partition, context).flatMap(PackedBatch.from).map(_.bytes)

  override protected def rowsIn(bytes: Array[Byte]): Iterator[InternalRow] =
    RowReader.rows(types, bytes).map(_.copy())
}

final class FromCheckpointRDD(stored: CheckpointRDD, rows: SQLMetric)
    extends RDD[ColumnarBatch](stored) {

  override protected def getPartitions: Array[Partition] = stored.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] = {
    val packed =
      if (stored.storesBytes) stored.storedBytes(partition, context)
      else RowPacker.batches(stored.types, stored.iterator(partition, context))
    packed.map { bytes =>
      rows += PackedBatch.rowsIn(bytes).toLong
      PackedBatch(stored.types, bytes)
    }
  }
}
