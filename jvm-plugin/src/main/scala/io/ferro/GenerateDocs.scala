package io.ferro

import java.nio.file.{Files, Paths}

import io.ferro.conf.Settings
import io.ferro.expr.Translator
import io.ferro.modules.Modules
import io.ferro.operators.AggregateFunctions

/** Writes `support.md` and `settings.md` into a folder, from the tables that the code runs on. */
object GenerateDocs {
  private val Notice = "<!-- Written by io.ferro.GenerateDocs. Change the code, not this page. -->"

  def main(arguments: Array[String]): Unit = arguments match {
    case Array(name) =>
      val folder = Files.createDirectories(Paths.get(name))
      Files.writeString(folder.resolve("support.md"), page(support))
      Files.writeString(folder.resolve("settings.md"), page(settings))
    case _ =>
      System.err.println("usage: io.ferro.GenerateDocs FOLDER")
      sys.exit(2)
  }

  private def support = Seq(
    "# What Ferro runs",
    s"${BuiltInFunctions.inKernels.length} of Spark's built-in functions run as Ferro's own kernels, " +
      s"and Spark evaluates ${BuiltInFunctions.evaluatedBySpark.length}\n" +
      "more within Ferro's operators; the [last section](#functions-by-name) lists them. An\n" +
      "operator that is not listed here, or that uses a type that is not, stays on Spark, as does\n" +
      "the state of a [streaming query](streaming.md). [Fallback](fallback.md) says how to see which is which.",
    "## Types",
    "Boolean, the integers, float, double, decimal to 38 digits, string with the default\n" +
      "collation, binary, date, timestamp, timestamp_ntz, both kinds of ANSI interval, void and variant.\n" +
      "[Structs, arrays and maps](nested.md) of these.",
    "## Operators",
    table(
      Seq("Spark operator", "Notes"),
      Modules.operators.map(operator => Seq(s"`${operator.name}`", operator.notes)) ++ Seq(
        Seq(
          "`WriteFiles`",
          "[Parquet](parquet.md#how-it-writes), [ORC](orc.md#writing), [CSV](csv.md#writing) and [JSON](json.md#writing), with partitions and buckets."
        ),
        Seq("`ShuffleExchange`", "Hash, range, round-robin and single partitioning."),
        Seq("`BroadcastExchange`", "Also feeds Spark's own joins and partition pruning.")
      )
    ),
    "## Aggregate functions",
    "Each takes `DISTINCT` and `FILTER`, and its partial or final half may run on Spark.",
    table(
      Seq("Functions", "Notes"),
      AggregateFunctions.support.map { case (names, notes) => Seq(names, notes) }),
    "## Expressions",
    Translator.supportTable.trim,
    "## Functions by name",
    "Each name that `SHOW FUNCTIONS` lists counts once, operators and synonyms included.",
    functions("Ferro's own kernels", "Within the limits above.", BuiltInFunctions.inKernels),
    functions(
      "Evaluated by Spark",
      "The operator stays in Ferro if Ferro can hold the types of its columns.",
      BuiltInFunctions.evaluatedBySpark),
    functions(
      "Left to Spark with their operator",
      "Aggregates, generators, and functions that are not deterministic.",
      BuiltInFunctions.onSpark)
  )

  private def functions(title: String, meaning: String, names: Array[String]) =
    s"### $title: ${names.length}\n\n$meaning\n\n${names.map(name => s"`$name`").mkString(", ")}"

  private def settings = Seq(
    "# Settings",
    table(
      Seq("Setting", "Values", "Default", "Read", "Meaning"),
      Settings.all.map { setting =>
        val read = if (setting.perQuery) "per query" else "at start"
        Seq(s"`${setting.key}`", setting.allowed, setting.default, read, setting.meaning)
      }
    )
  )

  private def page(blocks: Seq[String]) = (Notice +: blocks).mkString("", "\n\n", "\n")

  private def table(header: Seq[String], rows: Seq[Seq[String]]) =
    (header +: header.map(_ => "---") +: rows).map(_.mkString("| ", " | ", " |")).mkString("\n")
}
