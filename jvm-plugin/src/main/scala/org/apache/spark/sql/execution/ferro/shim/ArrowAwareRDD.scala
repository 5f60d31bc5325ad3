package org.apache.spark.sql.execution.ferro.shim

import scala.reflect.{ClassTag, classTag}

import org.apache.arrow.vector.VectorSchemaRoot
import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.util.ArrowUtils

/**
 * A query's rows, which `toArrow` and `toPandas` can have as columns. Spark offers no hook for that. But
 * theirs is the one place where a `Dataset` maps its plan's partitions to arrays of bytes.
 */
abstract class ArrowAwareRDD(parent: RDD[_]) extends RDD[InternalRow](parent) {

  /** Each partition as messages of Arrow's, with batches of so many rows. */
  protected def asArrow(batchRows: Int): RDD[Array[Byte]]

  override private[spark] def mapPartitionsInternal[U: ClassTag](
      f: Iterator[InternalRow] => Iterator[U],
      preservesPartitioning: Boolean): RDD[U] = {
    val collectsArrow = classTag[U] == classTag[Array[Byte]] && SparkInternals.isDatasets(f)
    if (collectsArrow && !ArrowAwareRDD.OtherForms.exists(SQLConf.get.contains))
      asArrow(SQLConf.get.arrowMaxRecordsPerBatch).asInstanceOf[RDD[U]]
    else super.mapPartitionsInternal(f, preservesPartitioning)
  }
}

object ArrowAwareRDD {
  private val OtherForms =
    Seq("useLargeVarTypes", "compression.codec").map("spark.sql.execution.arrow." + _)

  /** Vectors that last as long as the task. A batch's message has no names and no time zone. */
  def vectors(schema: StructType, context: TaskContext): VectorSchemaRoot = {
    val allocator = ArrowUtils.rootAllocator.newChildAllocator("ferro", 0, Long.MaxValue)
    val root =
      VectorSchemaRoot.create(ArrowUtils.toArrowSchema(schema, "UTC", false, false), allocator)
    context.addTaskCompletionListener[Unit] { _ => root.close(); allocator.close() }
    root
  }
}
