package io.ferro.files.delta

import scala.util.Try

import org.apache.spark.SparkConf
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.command.ExecutedCommandExec
import org.apache.spark.sql.execution.datasources.{FileFormat, SaveIntoDataSourceCommand}
import org.apache.spark.sql.execution.datasources.v2.V1FallbackWriters
import org.apache.spark.sql.execution.ferro.files.FileSink
import org.apache.spark.sql.internal.StaticSQLConf.SPARK_SESSION_EXTENSIONS

import io.ferro.files.parquet.ParquetSinks
import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

/**
 * What reaches so far into Delta that it needs one exact release: writes, and quicker queries of the log.
 * Nothing in this file names a class of Delta's, which may be absent.
 */
final class ExactDeltaModule extends FerroModule {
  import DeltaScan.Package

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

  override def install(conf: SparkConf): Unit = {
    val extensions = conf.get(SPARK_SESSION_EXTENSIONS.key)
    if (isKnown && extensions.contains("io.delta.sql.DeltaSparkSessionExtension"))
      conf.set(SPARK_SESSION_EXTENSIONS.key, s"${classOf[BeforeDelta].getName},$extensions")
  }

  override def inject(extensions: SparkSessionExtensions): Unit = if (isKnown) {
    extensions.injectPlannerStrategy(_ => Constraints.strategy)
    extensions.injectOptimizerRule(_ => ShortReplay)
    // A command runs on the thread that has analyzed it.
    extensions.injectCheckRule(_ => _ => Transactions.takeOverOnThisThread())
  }
}

/** Only [[Transaction]] plans a `WriteFiles` for this format. */
private object DeltaSink extends ParquetSinks {
  override def claims(format: FileFormat): Boolean = DeltaScan.isDeltas(format)
}
