package io.ferro.dryrun

import scala.util.control.NonFatal

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan}

import io.ferro.conf.Settings
import io.ferro.lower.GpuExec
import io.ferro.plan.Replacement

/**
 * In a dry run, this is Ferro's only rule. It makes the same `Replacement` of each stage as
 * `FerroRules` would, counts the outcome, and gives Spark its own plan back.
 */
final class DryRun(session: SparkSession) extends ColumnarRule {

  override def preColumnarTransitions: Rule[SparkPlan] = plan => {
    DryRun.tally.foreach(count(plan, _))
    plan
  }

  private def count(plan: SparkPlan, tally: Tally): Unit =
    try if (Settings.Enabled(session.sessionState.conf)) replace(plan, tally)
    catch {
      // Whatever goes wrong here, the user's query must not notice.
      case error @ (NonFatal(_) | _: StackOverflowError) =>
        tally.left(plan, s"Ferro fails to plan its stage, with $error")
    }

  private def replace(plan: SparkPlan, tally: Tally): Unit =
    new Replacement(session, tally, Settings.Fallback(session.sessionState.conf)).of(
      StandIn.forInputs(plan)).foreach {
      case StandIn(_) =>
      case gpu: GpuExec => tally.inFerro(gpu)
      case _ =>
    }
}

object DryRun {
  @volatile private var current = Option.empty[Tally]

  /** The counts of this JVM's application, if it is a dry run. */
  private def tally: Option[Tally] = current

  def isOn: Boolean = current.isDefined

  /** The report so far, or null if this is no dry run. The Python package calls it. */
  def report: String = current.map(_.text).orNull

  def reset(isOn: Boolean): Unit = current = Option.when(isOn)(new Tally)

  /** Not through the log, which many jobs silence. */
  def finish(): Unit = {
    current.foreach(tally => System.err.println(s"\n${tally.text}"))
    current = None
  }
}
