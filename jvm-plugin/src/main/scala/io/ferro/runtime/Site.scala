package io.ferro.runtime

import org.apache.spark.SparkException
import org.apache.spark.sql.catalyst.expressions.{Expression, UnsafeProjection}
import org.apache.spark.sql.types.DataType

import io.ferro.batch.RowReader

/** Spark's form of a list of expressions that native code evaluates on rows of `types`. */
final case class Site(expressions: Seq[Expression], types: Array[DataType]) {

  /** Has Spark's generated code evaluate a row that failed, so that the error is Spark's own. */
  def raise(packedRow: Array[Byte]): Nothing = {
    val row = RowReader.rows(types, packedRow).next()
    val projection = UnsafeProjection.create(expressions)
    projection.initialize(0)
    projection(row)
    val values = types.indices.map(i => row.get(i, types(i))).mkString("[", ", ", "]")
    throw SparkException.internalError(
      s"Ferro failed to evaluate ${expressions.mkString(", ")} on the row $values, but Spark can.")
  }
}
