package org.apache.spark.sql.execution.ferro

import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.command.DataWritingCommandExec
import org.apache.spark.sql.execution.datasources.WriteFilesExec

import io.ferro.wire.Unsupported

/** Spark 3.5 accepts no other node in place of its own, so it writes Parquet like any format. */
object GpuWriteFiles {
  object ParquetCommand {
    def unapply(command: DataWritingCommandExec): Option[WriteFilesExec] = None
  }

  def isParquet(write: WriteFilesExec): Boolean = false

  def canReplace(write: WriteFilesExec): Boolean = false

  def replacing(write: WriteFilesExec): SparkPlan = throw Unsupported("writing needs Spark 4")
}
