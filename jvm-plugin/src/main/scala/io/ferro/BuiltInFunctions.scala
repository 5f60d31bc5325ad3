package io.ferro

import java.util.Locale

import org.apache.spark.sql.catalyst.analysis.FunctionRegistry
import org.apache.spark.sql.catalyst.expressions.{ExpressionInfo, Nondeterministic}

import io.ferro.expr.Translator
import io.ferro.operators.AggregateFunctions

/**
 * Spark's built-in functions, by who computes them. A test requires each name in `inKernels` to be
 * in a SQL case that runs wholly in Ferro, and in the differential tester.
 */
object BuiltInFunctions {

  /** What operators compute themselves: window functions, grouping ids and generators, and what they draw. */
  private val OfOperators =
    "row_number rank dense_rank percent_rank cume_dist ntile lag lead nth_value " +
      "grouping grouping_id " +
      "explode explode_outer posexplode posexplode_outer inline inline_outer stack " +
      "rand random randn uuid monotonically_increasing_id spark_partition_id input_file_name"

  /** Further names of supported functions, and what Spark rewrites into supported expressions. */
  private val Synonyms =
    "! == << >> >>> when isnull isnotnull equal_null nullifzero zeroifnull ceiling power signum " +
      "boolean tinyint smallint int bigint float double decimal string binary date timestamp " +
      "dayofmonth dateadd date_diff date_part datepart window window_time session_window " +
      "mean std stddev variance any some every first_value last_value"

  private lazy val builtIn: Seq[ExpressionInfo] = FunctionRegistry.builtin
    .listFunction()
    .flatMap(name => FunctionRegistry.builtin.lookupFunction(name))
    .sortBy(_.getName)

  private lazy val declared: Set[String] = {
    val aggregates = AggregateFunctions.support.flatMap(_._1.split("[`, ]+"))
    val others = Seq(OfOperators, Synonyms).flatMap(_.split(' '))
    (Translator.names ++ aggregates ++ others).map(_.toLowerCase(Locale.ROOT)).toSet
  }

  /** Within the limits that the support page states. */
  def inKernels: Array[String] = names(info => declared(info.getName))

  /** Spark evaluates these within Ferro's operators, or replaces them by constants. */
  def evaluatedBySpark: Array[String] = names(info => !declared(info.getName) && isScalar(info))

  /** These leave their operator to Spark. */
  def onSpark: Array[String] = names(info => !declared(info.getName) && !isScalar(info))

  private def names(test: ExpressionInfo => Boolean) = builtIn.filter(test).map(_.getName).toArray

  private def isScalar(info: ExpressionInfo) =
    !Set("agg_funcs", "window_funcs", "generator_funcs")(info.getGroup) &&
      !Set("schema_of_variant_agg", "try_reflect", "uniform")(info.getName) &&
      !classOf[Nondeterministic].isAssignableFrom(Class.forName(info.getClassName))
}
