package io.ferro.files.delta

import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.expressions.ScalaUDF
import org.apache.spark.sql.execution.{FileSourceScanExec, RDDScanExec, SparkPlan}

import io.ferro.lower.Operator
import io.ferro.modules.FerroModule

final class DeltaModule extends FerroModule {
  private val Actions = Set("add", "remove", "metaData", "protocol")

  override def operators: Seq[Operator[_ <: SparkPlan]] = Seq(DeltaScan)

  override def isBookkeeping(leaf: SparkPlan): Boolean = leaf match {
    case log: FileSourceScanExec =>
      log.relation.location.getClass.getName == s"${DeltaScan.Package}.DeltaLogFileIndex"
    case state: RDDScanExec =>
      CachedState.is(state.rdd) || Actions.subsetOf(state.schema.names.toSet)
    case _ => false
  }

  /** Which files a `MERGE` touches, and the rows of new deletion vectors. */
  override def takesNotes(node: SparkPlan): Boolean = node.expressions.exists(_.exists {
    case udf: ScalaUDF =>
      udf.function.getClass.getName.startsWith(s"${DeltaScan.Package}.commands.")
    case other => other.getClass.getName.endsWith(".aggregation.BitmapAggregator")
  })

  override def inject(extensions: SparkSessionExtensions): Unit = {
    extensions.injectOptimizerRule(_ => CachedState)
    extensions.injectColumnar(_ => UnusedMetadata)
  }
}
