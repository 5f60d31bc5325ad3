package io.ferro.dryrun

import scala.collection.mutable

import org.apache.spark.sql.execution.SparkPlan

import io.ferro.lower.SparkCalls
import io.ferro.plan.Fallbacks

/** Where a dry run's operators would run, and why. An operator counts each time it is planned. */
private final class Tally extends Fallbacks {
  import Tally._

  private val taken = new Counts
  private val onSpark = new Reasons
  private val evaluated = new Reasons

  def inFerro(node: SparkPlan): Unit = synchronized {
    taken.add(nameOf(node))
    SparkCalls.of(node).map(_.reason).distinct.foreach(evaluated.add(nameOf(node), _))
  }

  override def left(node: SparkPlan, reason: String): Unit =
    synchronized(onSpark.add(nameOf(node), reason))

  def text: String = synchronized {
    val all = taken.total + onSpark.total
    val summary = s"Ferro's dry run: ${taken.total} of $all operators would run in Ferro."
    val sections = Seq(
      "Would stay on Spark" -> onSpark.lines,
      "Would run in Ferro, but call Spark for an expression" -> evaluated.lines,
      "Would run in Ferro" -> taken.lines)
    val blocks = sections.collect {
      case (title, lines) if lines.nonEmpty =>
        (title +: lines.map { case (text, count) => f"$count%6d  $text" }).mkString("\n")
    }
    (summary +: blocks).mkString("", "\n\n", "\n")
  }
}

private object Tally {

  /** A reason may quote a query, so a long application could have any number of them. */
  private val MaxReasons = 1000
  private val MaxReasonLength = 300

  /** A scan's name goes on after its format, with its table. */
  private def nameOf(node: SparkPlan) =
    node.nodeName.stripPrefix("Gpu").split(' ').take(2).mkString(" ")

  private def mostFrequentFirst(counts: Iterable[(String, Long)]) =
    counts.toSeq.sortBy { case (text, count) => (-count, text) }

  private final class Counts {
    private val byOperator = mutable.Map.empty[String, Long].withDefaultValue(0)

    def add(operator: String): Unit = byOperator(operator) += 1
    def total: Long = byOperator.values.sum
    def lines: Seq[(String, Long)] = mostFrequentFirst(byOperator)
  }

  private final class Reasons {
    private val byReason = mutable.Map.empty[String, Counts]

    def add(operator: String, reason: String): Unit = {
      val text = reason.take(MaxReasonLength).replaceAll("\\s+", " ")
      val fits = byReason.size < MaxReasons || byReason.contains(text)
      byReason.getOrElseUpdate(if (fits) text else "other reasons", new Counts).add(operator)
    }

    def total: Long = byReason.values.map(_.total).sum

    def lines: Seq[(String, Long)] = mostFrequentFirst(byReason.map { case (reason, counts) =>
      val operators = counts.lines.map { case (name, count) => s"$count $name" }
      s"$reason (${operators.mkString(", ")})" -> counts.total
    })
  }
}
