package org.apache.spark.sql.execution.ferro.shuffle

import java.io.{ByteArrayInputStream, ByteArrayOutputStream}

import scala.util.Using

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.shim.SparkInternals.codec
import org.apache.spark.sql.types.DataType
import org.apache.spark.sql.vectorized.ColumnarBatch

import io.ferro.batch.{PackedBatch, RowReader}

/** Brings a plan's output to the driver, packed. */
private[ferro] object Collect {

  /** Larger batches travel compressed, as Spark's rows do: `spark.driver.maxResultSize` counts. */
  private val MaxPlainBytes = 8 << 20

  private type Result = Array[(Array[Byte], Boolean)]

  def apply(rdd: RDD[ColumnarBatch]): Array[Array[Byte]] =
    rdd.context.runJob(rdd, Pack).flatten.map {
      case (bytes, false) => bytes
      case (bytes, true) =>
        Using.resource(codec.compressedInputStream(new ByteArrayInputStream(bytes)))(_.readAllBytes)
    }

  /** The iterator reuses its rows. */
  def rows(types: Array[DataType], batches: Array[Array[Byte]]): Iterator[UnsafeRow] =
    batches.iterator.flatMap(RowReader.rows(types, _))

  /** An object, because Spark inspects the bytecode of a lambda each time that it runs one. */
  private object Pack extends ((TaskContext, Iterator[ColumnarBatch]) => Result) with Serializable {
    override def apply(context: TaskContext, batches: Iterator[ColumnarBatch]): Result =
      batches.map(_.asInstanceOf[PackedBatch].bytes).map { bytes =>
        if (bytes.length <= MaxPlainBytes) (bytes, false)
        else {
          val compressed = new ByteArrayOutputStream
          Using.resource(codec.compressedOutputStream(compressed))(_.write(bytes))
          (compressed.toByteArray, true)
        }
      }.toArray
  }
}
