package io.ferro.report

import java.io.IOException
import java.util.Locale

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.deploy.history.EventLogFileReader

/** `ferro report`: where the task time of an event log went, and how much of it Ferro can take. */
object Report {
  private val MostLines = 15

  /** Some of the tasks' time, with the section and the line of the report that it counts for. */
  private final case class Share(section: String, line: String, seconds: Double)

  private val InFerro = "Ran in Ferro"
  private val Able = "Ferro has these operators"
  private val Unable = "Stays on Spark"
  private val Outside = "Outside SQL operators"

  def main(arguments: Array[String]): Unit =
    try print(of(arguments.head))
    catch {
      case error @ (_: IOException | _: IllegalArgumentException) =>
        System.err.println(s"ferro: ${error.getMessage}")
        sys.exit(1)
    }

  def of(location: String): String = {
    val log = read(new Path(location))
    val shares = log.stages.toSeq.flatMap(stage => divide(stage, log.operators(stage)))
    val total = shares.map(_.seconds).sum
    def row(seconds: Double, text: String) =
      "%6.1f%% %10.1f s  %s".formatLocal(Locale.ROOT, percent(seconds), seconds, text)
    def percent(seconds: Double) = if (total > 0) 100 * seconds / total else 0.0
    def within(section: String) = shares.filter(_.section == section)

    val hadFerro = within(InFerro).nonEmpty
    val headline = "%.0f%% of %.1f s of task time was in operators that Ferro %s.".formatLocal(
      Locale.ROOT,
      percent(within(if (hadFerro) InFerro else Able).map(_.seconds).sum),
      total,
      if (hadFerro) "ran" else "has")
    val sections = Seq(InFerro, Able, Unable, Outside).filter(within(_).nonEmpty).map { section =>
      val lines = within(section).groupBy(_.line).toSeq.map { case (line, parts) =>
        (parts.map(_.seconds).sum, line)
      }
      val (shown, rest) = lines.sortBy { case (time, line) => (-time, line) }.splitAt(MostLines)
      val all = shown ++ Seq((rest.map(_._1).sum, "others")).filter(_ => rest.nonEmpty)
      val title =
        if (hadFerro && section == Able) s"$Able, but left them to Spark; the driver's log says why"
        else section
      title +: all.map { case (time, line) => row(time, line) }
    }
    val blocks = (headline +: log.gaps) +: sections
    blocks.map(_.map(_.replaceAll("\\p{Cc}", "?")).mkString("\n")).mkString("", "\n\n", "\n")
  }

  private def read(path: Path): EventLog = {
    val system = path.getFileSystem(new Configuration)
    val status = system.getFileStatus(path)
    val files = EventLogFileReader(system, status).map(_.listEventLogFiles).getOrElse {
      if (status.isFile) Seq(status)
      else throw new IOException(s"$path is a folder, but no application's: name one log in it")
    }
    val log = new EventLog
    files.foreach(file => log.read(file.getPath, system))
    if (log.isEmpty) throw new IOException(s"$path holds no events of Spark's")
    log
  }

  /** Ferro's operators have their own time. The others of a stage share the rest equally. */
  private def divide(stage: Stage, operators: Seq[Logged]): Seq[Share] = {
    val (timed, others) = operators.filterNot(Verdict.isPlumbing).partition(_.timer.isDefined)
    val measured = timed.map { node =>
      Share(InFerro, Verdict.shortName(node), stage.updates(node.timer.get) / 1e9)
    }
    val rest = (stage.millis / 1e3 - measured.map(_.seconds).sum).max(0)
    val sharing = others.filterNot(node => timed.nonEmpty && node.name.startsWith("Gpu"))
    val estimated = sharing.map { node =>
      val (name, seconds) = (Verdict.shortName(node), rest / sharing.length)
      if (node.name.startsWith("Gpu")) Share(InFerro, name, seconds)
      else
        Verdict.refusal(node).fold(Share(Able, name, seconds)) { reason =>
          Share(Unable, s"$name: $reason", seconds)
        }
    }
    val unclaimed =
      if (timed.isEmpty) "tasks of RDDs" else "starting tasks, and moving rows to and from Ferro"
    measured ++ (if (sharing.isEmpty) Seq(Share(Outside, unclaimed, rest)) else estimated)
  }
}
