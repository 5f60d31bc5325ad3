package io.ferro.python

import scala.collection.mutable.ArrayBuffer
import scala.util.{Failure, Try}

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.execution.python._
import org.apache.spark.sql.types.{DataType, FloatType}

import io.ferro.lower.{Fusion, Operator, Table}
import io.ferro.wire.Unsupported

/** Computes each function's program, and asks Python about the rows for which that gives nothing. */
private object CompiledUdfs
    extends Operator[BatchEvalPythonExec](
      "[Python computes](python.md#udfs) all but those that [`ferro.udf`](udf.md) compiles.") {

  /** Projections, one above the other, for the large steps of one function. */
  private val MostLayers = 24

  override def height(node: BatchEvalPythonExec): Int = MostLayers

  override def driverMetrics(node: BatchEvalPythonExec): Map[String, SQLMetric] = node.metrics

  override def lower(node: BatchEvalPythonExec, fusion: Fusion): Table =
    Try(node.udfs.map(new Compiled(_))) match {
      case Failure(Unsupported(reason)) =>
        if (node.conf.pythonUDFProfiler.isDefined)
          throw Unsupported(s"$reason, and is being profiled")
        ScalarUdfs.lower(node, fusion, reason)(new PickledFunctions(node, _))
      case all => all.get.foldLeft(fusion.input(node.child))(append(node, fusion))
    }

  private final class Compiled(udf: PythonUDF) {
    private val steps = ArrayBuffer.empty[Alias]
    val chain: Seq[PythonUDF] = ScalarCalls.unchain(udf)
    val arguments: Seq[Alias] = chain.head.children.map(Alias(_, "argument")())
    val (value, isNone) = compile(chain, arguments.map(_.toAttribute), steps)
    val projections: Seq[Seq[Alias]] = layers(steps.toSeq, AttributeSet(Seq(value, isNone)))
  }

  private def append(node: BatchEvalPythonExec, fusion: Fusion)(table: Table, udf: Compiled) = {
    val names = udf.arguments.map(_.toAttribute)
    val (computed, none) = (Alias(udf.value, "value")(), Alias(udf.isNone, "none")())
    val results = udf.projections
      .foldLeft(table.project(table.columns ++ udf.arguments))((t, l) => t.project(t.columns ++ l))
      .project(table.columns ++ names :+ computed :+ none)
    val isOdd = And(IsNull(computed.toAttribute), IsNull(none.toAttribute))
    val metrics = fusion.oddRowMetrics()
    val asked = results.ask(names, isOdd, udf.chain.last.dataType) {
      val call = udf.chain.tail.foldLeft(udf.chain.head.copy(children = names)) { (inner, outer) =>
        outer.copy(children = Seq(inner))
      }
      val alone = BatchEvalPythonExec(Seq(call), Seq(call.resultAttribute), node.child)
      val function = new PickledFunctions(alone, new ScalarCalls(alone.udfs))
      new PythonRowsSlot(function, Table.types(names), metrics)
    }
    asked.project(table.columns :+ Coalesce(Seq(computed.toAttribute, asked.columns.last)))
  }

  /** The result where it is of the declared type, and what is true where it is `None`. */
  private def compile(chain: Seq[PythonUDF], names: Seq[Attribute], steps: ArrayBuffer[Alias]) = {
    def about[T](udf: PythonUDF)(work: => T): T =
      try work
      catch { case Unsupported(why) => throw Unsupported(s"${udf.name} runs in Python: $why") }
    def program(udf: PythonUDF) = CompiledFunction
      .programOf(udf)
      .getOrElse(throw Unsupported("it is no ferro.udf"))
      .asInstanceOf[UdfProgram]

    chain.foreach(udf => about(udf) { program(udf); UdfProgram.kindOf(udf.dataType) })
    val arguments = about(chain.head)(names.map(UdfProgram.argument))
    val result =
      chain.foldLeft(arguments)((values, udf) => Seq(about(udf)(program(udf)(values, steps)))).head
    val declared = chain.last.dataType
    result(UdfProgram.kindOf(declared)) match {
      case Literal(null, _) =>
        about(chain.last)(throw Unsupported(s"it computes no ${declared.sql} from these arguments"))
      case value => (narrow(value, declared), result("NoneType"))
    }
  }

  /** An integer that does not fit is left to Python. */
  private def narrow(value: Expression, to: DataType): Expression =
    if (value.dataType == to) value
    else Cast(value, to, None, if (to == FloatType) EvalMode.LEGACY else EvalMode.TRY)

  /** The steps that `wanted` needs, in groups that each read only earlier groups. */
  private def layers(steps: Seq[Alias], wanted: AttributeSet): Seq[Seq[Alias]] = {
    val needed = steps.foldRight(wanted) { (step, later) =>
      if (later.contains(step)) later ++ step.references else later
    }
    val live = steps.filter(needed.contains)
    val depths = live.foldLeft(Map.empty[ExprId, Int]) { (depths, step) =>
      val below = step.references.flatMap(column => depths.get(column.exprId))
      depths + (step.exprId -> (below.maxOption.getOrElse(0) + 1))
    }
    if (depths.values.exists(_ > MostLayers)) throw Unsupported("its function is too long")
    live.groupBy(step => depths(step.exprId)).toSeq.sortBy(_._1).map(_._2)
  }
}
