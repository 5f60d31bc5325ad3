package io.ferro.files.delta

import java.util.concurrent.ExecutionException

import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.expressions.Literal.TrueLiteral
import org.apache.spark.sql.delta.Snapshot
import org.apache.spark.sql.delta.actions.AddFile
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex
import org.sparkproject.guava.cache.CacheBuilder
import org.sparkproject.guava.util.concurrent.UncheckedExecutionException

/** To look for deletion vectors, Delta lists all of a table's files whenever AQE plans one of its scans. */
private final class RememberingIndex(own: PreparedDeltaFileIndex)
    extends PreparedDeltaFileIndex(
      own.spark,
      own.deltaLog,
      own.path,
      own.catalogTableOpt,
      own.preparedScan,
      own.versionScanned) {

  override def matchingFiles(
      partitionFilters: Seq[Expression],
      dataFilters: Seq[Expression]): Seq[AddFile] =
    if ((partitionFilters ++ dataFilters).distinct == Seq(TrueLiteral))
      RememberingIndex.allFiles(preparedScan.scannedSnapshot)
    else super.matchingFiles(partitionFilters, dataFilters)
}

private object RememberingIndex {
  private val lists = CacheBuilder.newBuilder.weakKeys.softValues.build[Snapshot, Seq[AddFile]]

  def allFiles(snapshot: Snapshot): Seq[AddFile] =
    try lists.get(snapshot, () => snapshot.filesForScan(Seq(TrueLiteral)).files)
    catch {
      case failed @ (_: ExecutionException | _: UncheckedExecutionException) =>
        throw failed.getCause
    }
}
