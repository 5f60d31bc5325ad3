package io.ferro.python

import java.util.{List => JavaList, Map => JavaMap}

import scala.collection.mutable.ArrayBuffer
import scala.jdk.CollectionConverters._

import org.apache.spark.SparkException
import org.apache.spark.sql.catalyst.FunctionIdentifier
import org.apache.spark.sql.catalyst.analysis.{
  FunctionRegistry,
  UnresolvedAttribute,
  UnresolvedFunction
}
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.optimizer._
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser
import org.apache.spark.sql.catalyst.plans.logical.{LocalRelation, LogicalPlan, Project}
import org.apache.spark.sql.catalyst.rules.RuleExecutor
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.wire.Unsupported

/**
 * A Python function as SQL, for arguments of any type. `python/ferro/udfs/program.py` describes it.
 *
 * @param refusal
 *   why the function has no SQL, or null
 */
final class UdfProgram(
    arity: Int,
    steps: JavaList[String],
    results: JavaMap[String, String],
    refusal: String) {
  import UdfProgram._

  private lazy val parsed = plainly(steps.asScala.toVector.map(CatalystSqlParser.parseExpression))

  /** The function's result. A step that has grown large is added to `columns`, and read from there. */
  def apply(arguments: Seq[Value], columns: ArrayBuffer[Alias]): Value = plainly {
    if (refusal != null) throw Unsupported(refusal)
    if (arguments.length != arity) throw Unsupported(s"it has $arity parameters")
    val inputs =
      for ((value, at) <- arguments.zipWithIndex; (kind, e) <- value) yield s"$kind$at" -> e
    val known = parsed.zipWithIndex.foldLeft(inputs.toMap) { case (known, (step, at)) =>
      val e = resolve(step, known)
      val isLarge = e.collect { case part => part }.length > LargestInlined
      if (isLarge) columns += Alias(e, "step")()
      known + (s"step$at" -> (if (isLarge) columns.last.toAttribute else e))
    }
    Absent ++ results.asScala.view.mapValues(known)
  }
}

object UdfProgram {

  /** A Python value by its possible types, of which at most one is not null in a row. */
  type Value = Map[String, Expression]

  private val LargestInlined = 100

  private val Absent: Value = Map(
    "int" -> Literal(null, LongType),
    "float" -> Literal(null, DoubleType),
    "str" -> Literal(null, StringType),
    "bool" -> Literal(null, BooleanType),
    "NoneType" -> Literal(null, BooleanType)
  )

  /** The Python type that stands for a type of Spark's. */
  def kindOf(dataType: DataType): String = dataType match {
    case ByteType | ShortType | IntegerType | LongType => "int"
    case FloatType | DoubleType => "float"
    case StringType => "str"
    case BooleanType => "bool"
    case other => throw Unsupported(s"only Python takes or gives its ${other.sql}")
  }

  def argument(column: Attribute): Value = plainly {
    def sql(text: String) = resolve(CatalystSqlParser.parseExpression(text), Map("it" -> column))
    val kind = kindOf(column.dataType)
    val value =
      if (kind == "str") "try_validate_utf8(it)" else s"CAST(it AS ${Absent(kind).dataType.sql})"
    Absent + (kind -> sql(value)) + ("NoneType" -> sql("CASE WHEN it IS NULL THEN true END"))
  }

  /** A program means the same whatever the session sets, and none of its steps fails. */
  private def plainly[T](work: => T): T = {
    val conf = new SQLConf
    conf.setConf(SQLConf.ANSI_ENABLED, false)
    SQLConf.withExistingConf(conf)(work)
  }

  private def resolve(step: Expression, known: Map[String, Expression]): Expression = {
    val resolved = step.transformUp {
      case name: UnresolvedAttribute => known(name.name)
      case call: UnresolvedFunction =>
        val name = FunctionIdentifier(call.nameParts.last)
        FunctionRegistry.builtin.lookupFunction(name, call.arguments)
    }
    if (!resolved.resolved) throw SparkException.internalError(s"A step is ill-typed: $resolved")
    val folded = Folding.execute(Project(Seq(Alias(resolved, "step")()), LocalRelation(Nil)))
    folded.expressions.head.children.head
  }

  /** Drops all that is for the types that the arguments do not have. */
  private object Folding extends RuleExecutor[LogicalPlan] {
    override protected def batches: Seq[Batch] = Seq(
      Batch("Replace", Once, ReplaceExpressions),
      Batch(
        "Fold",
        FixedPoint(100),
        NullPropagation,
        ConstantFolding,
        SimplifyCasts,
        SimplifyConditionals,
        BooleanSimplification)
    )
  }
}
