package io.ferro.runtime

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.{PackedBatch, RowPacker, RowReader}

// These are classes because `mapPartitions` has Spark inspect the bytecode of every closure.

final class BatchesToRowsRDD(batches: RDD[ColumnarBatch]) extends RDD[InternalRow](batches) {
  override protected def getPartitions: Array[Partition] = batches.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[InternalRow] =
    batches.iterator(partition, context).flatMap(RowReader.rows(_))
}

final class RowsToBatchesRDD(rows: RDD[InternalRow], types: Array[DataType])
    extends RDD[ColumnarBatch](rows) {

  override protected def getPartitions: Array[Partition] = rows.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    RowPacker.batches(types, rows.iterator(partition, context)).map(PackedBatch(types, _))
}
