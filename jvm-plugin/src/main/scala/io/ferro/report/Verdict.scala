package io.ferro.report

import java.util.Locale

import io.ferro.BuiltInFunctions
import io.ferro.modules.Modules

/** Whether Ferro has an operator of a log. A log holds only its text, so types and options are not seen. */
private object Verdict {
  private val Formats = Set("parquet", "orc", "csv", "json")
  private val Plumbing =
    "(Gpu)?(ColumnarToRow|RowToColumnar)|InputAdapter|AQEShuffleRead|Reused.*|.*QueryStage"
  private val Call = """(?:partial_|merge_|finalmerge_)?(\w+)\(""".r
  private val Written = Formats.mkString("(?i), (", "|", "), ").r

  private lazy val operators =
    Modules.operators.map(_.name).toSet ++ Set("Exchange", "BroadcastExchange", "WriteFiles")
  private lazy val lacking = BuiltInFunctions.onSpark.toSet

  def isPlumbing(node: Logged): Boolean = node.name.matches(Plumbing)

  /** Without the table that a scan names. */
  def shortName(node: Logged): String = {
    val words = node.name.stripPrefix("Gpu").split(' ')
    words.take(if (Set("Scan", "Execute")(words.head)) 2 else 1).mkString(" ")
  }

  def refusal(node: Logged): Option[String] = shortName(node).split(' ') match {
    case Array("Scan", "In-memory") => None
    case Array("Scan", format) =>
      Some(s"only Spark reads $format").filterNot(_ => Formats(format.toLowerCase(Locale.ROOT)))
    case Array("BatchScan") => Some("only Spark reads this source, unless it is Iceberg")
    case Array("Execute", "InsertIntoHadoopFsRelationCommand") =>
      Some("only Spark writes this format").filter(_ => Written.findFirstIn(node.text).isEmpty)
    case Array(name) if name.matches(".*(Python|Pandas|InArrow).*") => Some("it runs Python")
    case Array(name) if operators(name) =>
      val functions = Call.findAllMatchIn(node.text).map(_.group(1))
      functions.find(lacking).map(function => s"Ferro lacks $function")
    case _ => Some("Ferro has no such operator")
  }
}
