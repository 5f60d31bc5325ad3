package org.apache.spark.sql.execution.ferro.files

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.WriteFilesExec

import io.ferro.wire.Unsupported

/** Spark 3.5 accepts no other node in place of its own. */
object GpuWriteFiles {
  def replacing(write: WriteFilesExec, sinks: Seq[FileSink]): SparkPlan =
    throw Unsupported("writing needs Spark 4")
}
