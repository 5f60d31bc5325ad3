package io.ferro.runtime

import java.io.ByteArrayOutputStream

import org.apache.spark.{Partition, TaskContext}
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.ferro.shim.ArrowAwareRDD
import org.apache.spark.sql.types.{DataType, StructField, StructType}
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.{ArrowBatches, PackedBatch, RowPacker, RowReader}

// These are classes because `mapPartitions` has Spark inspect the bytecode of every closure.

class BatchesToRowsRDD(val batches: RDD[ColumnarBatch]) extends ArrowAwareRDD(batches) {
  override protected def getPartitions: Array[Partition] = batches.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[InternalRow] =
    batches.iterator(partition, context).flatMap(RowReader.rows(_))

  override protected def asArrow(batchRows: Int): RDD[Array[Byte]] =
    new BatchesToArrowRDD(batches, batchRows)
}

private final class BatchesToArrowRDD(batches: RDD[ColumnarBatch], batchRows: Int)
    extends RDD[Array[Byte]](batches) {
  override protected def getPartitions: Array[Partition] = batches.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[Array[Byte]] = {
    val input = batches.iterator(partition, context).flatMap(PackedBatch.from).buffered
    input.headOption.iterator.flatMap { first =>
      val fields =
        (0 until first.numCols).map(at => StructField(s"_$at", first.column(at).dataType))
      val root = ArrowAwareRDD.vectors(StructType(fields), context)
      val arrow = new ArrowBatches(root, input, batchRows, Long.MaxValue)
      Iterator.continually(new ByteArrayOutputStream).takeWhile(_ => arrow.hasNext).map { out =>
        arrow.write(out)
        out.toByteArray
      }
    }
  }
}

final class RowsToBatchesRDD(rows: RDD[InternalRow], types: Array[DataType])
    extends RDD[ColumnarBatch](rows) {

  override protected def getPartitions: Array[Partition] = rows.partitions

  override def compute(partition: Partition, context: TaskContext): Iterator[ColumnarBatch] =
    RowPacker.batches(types, rows.iterator(partition, context)).map(PackedBatch(types, _))
}

object RowsToBatchesRDD {

  /** For where Spark asks a plan only for rows. If they are Ferro's, this takes the batches behind them. */
  def unlessFromBatches(rows: RDD[InternalRow], types: Array[DataType]): RDD[ColumnarBatch] =
    rows match {
      case ours: BatchesToRowsRDD => ours.batches
      case _ => new RowsToBatchesRDD(rows, types)
    }
}
