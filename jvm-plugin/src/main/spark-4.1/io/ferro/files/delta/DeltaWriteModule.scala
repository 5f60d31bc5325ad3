package io.ferro.files.delta

import scala.util.Try

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.command.ExecutedCommandExec
import org.apache.spark.sql.execution.datasources.{FileFormat, SaveIntoDataSourceCommand}
import org.apache.spark.sql.execution.datasources.v2.V1FallbackWriters
import org.apache.spark.sql.execution.ferro.files.FileSink

import io.ferro.files.parquet.ParquetSinks
import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

/** Nothing in this file names a class of Delta's, which may be absent. */
final class DeltaWriteModule extends FerroModule {
  import DeltaScan.Package

  /** [[Transaction]] extends a class that may change in any release. */
  private val isKnown = Try(DeltaScan.versionIn(getClass.getClassLoader)).toOption.contains("4.4.1")

  override def operators: Seq[Operator[_ <: SparkPlan]] =
    if (isKnown) Constraints.operators else Nil

  override def sinks: Seq[FileSink] = Seq(DeltaSink)

  override def writesWithin(command: SparkPlan): Boolean = isKnown && (command match {
    case ExecutedCommandExec(save: SaveIntoDataSourceCommand) =>
      save.dataSource.getClass.getName.startsWith(Package)
    case write: V1FallbackWriters => write.table.getClass.getName.startsWith(Package)
    case _ => false
  })

  override def inject(extensions: SparkSessionExtensions): Unit = if (isKnown) {
    extensions.injectPlannerStrategy(_ => Constraints.strategy)
    // A command runs on the thread that has analyzed it.
    extensions.injectCheckRule(_ => _ => Transactions.takeOverOnThisThread())
  }
}

/** Only [[Transaction]] plans a `WriteFiles` for this format. */
private object DeltaSink extends ParquetSinks {
  override def claims(format: FileFormat): Boolean = DeltaScan.isDeltas(format)
}
