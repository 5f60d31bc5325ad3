package io.ferro.runtime

import org.apache.spark.SparkException
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection}
import org.apache.spark.sql.types.DataType

import io.ferro.batch.RowReader

/** Spark's form of a list of expressions that native code evaluates on rows of `types`. */
final case class Site(expressions: Seq[Expression], types: Array[DataType]) {

  /**
   * Has Spark's generated code evaluate a row that failed, so that the error is Spark's own.
   *
   * @param seen
   *   what a part that Spark evaluates threw, which a user's function need not throw again
   */
  def raise(packedRow: Array[Byte], seen: Option[Throwable]): Nothing = {
    val row = RowReader.rows(types, packedRow).next()
    val projection = UnsafeProjection.create(expressions)
    projection.initialize(0)
    projection(row)
    seen.foreach(error => throw error)
    val values = types.indices.map(i => row.get(i, types(i))).mkString("[", ", ", "]")
    throw SparkException.internalError(
      s"Ferro failed to evaluate ${expressions.mkString(", ")} on the row $values, but Spark can.")
  }
}
