package org.apache.spark.sql.execution.python

import org.apache.spark.TaskContext
import org.apache.spark.api.python.ChainedPythonFunctions
import org.apache.spark.sql.catalyst.expressions.{Expression, NamedArgumentExpression, PythonUDF}
import org.apache.spark.sql.execution.python.EvalPythonExec.ArgumentMetadata
import org.apache.spark.sql.types.{StructField, StructType}

import io.ferro.batch.PackedBatch

/** Some UDFs in the form that a worker takes: chains of functions over one list of arguments. */
final class ScalarCalls(udfs: Seq[PythonUDF]) {
  private val chains = udfs.map(ScalarCalls.unchain)
  private val passed = chains.map(_.head.children.map {
    case NamedArgumentExpression(name, value) => (Some(name), value)
    case value => (None, value)
  })

  val arguments: Seq[Expression] = passed.flatten.map(_._2).distinct

  private[python] val schema =
    StructType(arguments.zipWithIndex.map { case (e, at) => StructField(s"_$at", e.dataType) })

  private[python] val functions =
    chains.map(chain => (ChainedPythonFunctions(chain.map(_.func)), chain.last.resultId.id))

  private[python] val places = passed.toArray.map(_.toArray.map { case (name, value) =>
    ArgumentMetadata(arguments.indexOf(value), name)
  })
}

object ScalarCalls {

  /** In `f(g(x))`, Spark hands `f` the very object that `g` returns. */
  def unchain(udf: PythonUDF): Seq[PythonUDF] = udf.children match {
    case Seq(inner: PythonUDF) => unchain(inner) :+ udf
    case _ => Seq(udf)
  }
}

/** Runs UDFs in one of Spark's Python workers. */
trait ScalarFunctions extends Serializable {

  /** Packed batches with a result of each function for each row. It may read `arguments` ahead. */
  def apply(arguments: Iterator[PackedBatch], context: TaskContext): Iterator[Array[Byte]]
}
