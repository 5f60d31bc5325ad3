package io.ferro.files.delta

import org.apache.spark.sql.catalyst.expressions.{Alias, AttributeSet}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution._
import org.apache.spark.sql.execution.datasources.FileFormat

import io.ferro.conf.Settings

/**
 * For the row index that its reader needs, Delta adds all of `_metadata` to a scan with deletion vectors, after
 * Spark has pruned columns. Making that struct for each row would cost more than the scan.
 */
private object UnusedMetadata extends ColumnarRule {
  override def preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
    override def apply(plan: SparkPlan): SparkPlan = if (!Settings.Enabled(conf)) plan
    else plan.transformDown {
      case top @ ProjectExec(_, filter @ FilterExec(_, WithMetadata(scan)))
          if (top.references ++ filter.references).subsetOf(scan.outputSet) =>
        top.withNewChildren(Seq(filter.withNewChildren(Seq(scan))))
    }
  }

  /** Gives the scan below Spark's projection of that struct, without the columns that only describe files. */
  private object WithMetadata {
    def unapply(plan: SparkPlan): Option[FileSourceScanExec] = plan match {
      case ProjectExec(_ :+ Alias(_, FileFormat.METADATA_NAME), scan: FileSourceScanExec)
          if DeltaScan.claims(scan) =>
        val ofFiles = AttributeSet(scan.fileConstantMetadataColumns)
        Some(scan).filter(_.dataFilters.forall(_.references.intersect(ofFiles).isEmpty)).map { _ =>
          val pruned = scan.copy(output = scan.output.filterNot(ofFiles.contains))
          pruned.copyTagsFrom(scan)
          pruned
        }
      case _ => None
    }
  }
}
