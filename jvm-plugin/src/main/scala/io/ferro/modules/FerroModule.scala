package io.ferro.modules

import java.util.ServiceLoader

import scala.jdk.CollectionConverters._

import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.ferro.files.FileSink

import io.ferro.lower.{Operator, OwnReplacement}
import io.ferro.operators.CoreOperators

/**
 * What a format, a table format or a feature adds to Ferro. A jar names its modules in
 * `META-INF/services/io.ferro.modules.FerroModule`, and so does Ferro's own.
 */
trait FerroModule {
  def operators: Seq[Operator[_ <: SparkPlan]] = Nil

  def sinks: Seq[FileSink] = Nil

  def replacements: Seq[OwnReplacement] = Nil

  /** Whether a leaf reads a table format's own records. Spark runs such small queries, and no log says so. */
  def isBookkeeping(leaf: SparkPlan): Boolean = false

  /** Whether a node makes such records of a command's rows. No log says that it, or what is above it, is Spark's. */
  def takesNotes(node: SparkPlan): Boolean = false

  /** Whether the module writes a command's files, in a query of its own, or says why not. */
  def writesWithin(command: SparkPlan): Boolean = false

  /** Changes the application's settings, before Spark has started. Not in a dry run. */
  def install(conf: SparkConf): Unit = ()

  /** Adds rules to a session. Columnar ones enclose Ferro's own. Not in a dry run. */
  def inject(extensions: SparkSessionExtensions): Unit = ()
}

/** All that Ferro can run. The driver looks for modules as it starts, among the application's jars. */
object Modules {
  @volatile private var found = load()

  def reload(): Unit = found = load()

  def all: Seq[FerroModule] = found.modules

  def operators: Seq[Operator[_ <: SparkPlan]] = found.operators

  def sinks: Seq[FileSink] = all.flatMap(_.sinks)

  /** Subclasses do not count: they belong to other plugins, and may do anything. */
  def operatorFor(node: SparkPlan): Option[Operator[SparkPlan]] =
    found.byClass.get(node.getClass).flatMap(_.find(_.claims(node)))

  def replacementFor(node: SparkPlan): Option[OwnReplacement] =
    found.replacements.find(_.claims(node))

  private def load() = new Found(ServiceLoader.load(classOf[FerroModule]).asScala.toVector)

  private final class Found(val modules: Seq[FerroModule]) {
    val operators: Seq[Operator[_ <: SparkPlan]] = modules.flatMap(_.operators) ++ CoreOperators.all

    val replacements: Seq[OwnReplacement] = modules.flatMap(_.replacements)

    val byClass: Map[Any, Seq[Operator[SparkPlan]]] =
      operators.map(_.asInstanceOf[Operator[SparkPlan]]).groupBy[Any](_.sparkClass)
  }
}
