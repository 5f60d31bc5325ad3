package io.ferro.report

import java.io.{BufferedReader, InputStreamReader}
import java.nio.charset.StandardCharsets.UTF_8

import scala.collection.mutable
import scala.jdk.CollectionConverters._
import scala.util.control.NonFatal

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import org.apache.hadoop.fs.{FileSystem, Path}
import org.apache.spark.deploy.history.EventLogFileReader

/** An operator, as far as a log shows it. `timer` is the accumulator with Ferro's time for it. */
private final case class Logged(name: String, text: String, timer: Option[Long])

/** The tasks of one stage: their time, and what they added to each accumulator. */
private final class Stage {
  var millis = 0L
  val updates: mutable.Map[Long, Long] = mutable.Map.empty[Long, Long].withDefaultValue(0L)
}

/** What a report needs of an application's events. */
private final class EventLog {
  private val json = new ObjectMapper
  private val byId = mutable.Map.empty[Int, Stage]
  private val byAccumulator = mutable.Map.empty[Long, Seq[Logged]]
  private val failures = mutable.ArrayBuffer.empty[String]
  private var (events, damagedLines, hasEnded) = (0L, 0L, false)

  def isEmpty: Boolean = events == 0

  def stages: Iterable[Stage] = byId.values

  def operators(stage: Stage): Seq[Logged] =
    stage.updates.keys.toSeq.flatMap(byAccumulator.getOrElse(_, Nil)).distinct

  /** Why the report may lack something. */
  def gaps: Seq[String] = failures.toSeq ++
    Seq(s"Damaged lines were skipped: $damagedLines.").filter(_ => damagedLines > 0) ++
    Seq("The log is unfinished: it does not reach the application's end.").filter(_ => !hasEnded)

  def read(file: Path, system: FileSystem): Unit =
    try {
      val stream = EventLogFileReader.openEventLog(file, system)
      try new BufferedReader(new InputStreamReader(stream, UTF_8)).lines.forEach(add(_))
      finally stream.close()
    } catch {
      case NonFatal(error) => failures += s"${file.getName} cannot be read to its end: $error."
    }

  private def add(line: String): Unit =
    try {
      val event = json.readTree(line)
      event.required("Event").asText.split('.').last match {
        case "SparkListenerTaskEnd" => addTask(event)
        case "SparkListenerApplicationEnd" => hasEnded = true
        case _ => Option(event.get("sparkPlanInfo")).foreach(addPlan)
      }
      events += 1
    } catch { case NonFatal(_) => damagedLines += 1 }

  private def addTask(event: JsonNode): Unit = {
    val stage = byId.getOrElseUpdate(event.path("Stage ID").asInt, new Stage)
    stage.millis += event.path("Task Metrics").path("Executor Run Time").asLong
    for (update <- event.path("Task Info").path("Accumulables").asScala)
      stage.updates(update.path("ID").asLong) += update.path("Update").asLong
  }

  private def addPlan(node: JsonNode): Unit = {
    // Some operators have no metric but that of the generated code which they are part of.
    val shown = if (nameOf(node).startsWith("WholeStageCodegen")) fused(node) else Seq(node)
    val operators = shown.map(logged)
    for (metric <- node.path("metrics").asScala)
      byAccumulator(metric.path("accumulatorId").asLong) = operators
    node.path("children").forEach(addPlan(_))
  }

  private def fused(node: JsonNode): Seq[JsonNode] =
    node.path("children").asScala.toSeq.filter(nameOf(_) != "InputAdapter").flatMap { child =>
      child +: fused(child)
    }

  private def nameOf(node: JsonNode) = node.path("nodeName").asText.trim

  private def logged(node: JsonNode): Logged = {
    val timer = node.path("metrics").asScala.find(_.path("name").asText == "time")
    Logged(
      nameOf(node),
      node.path("simpleString").asText,
      timer.filter(_ => nameOf(node).startsWith("Gpu")).map(_.path("accumulatorId").asLong))
  }
}
