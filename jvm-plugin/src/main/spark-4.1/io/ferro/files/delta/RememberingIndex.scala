package io.ferro.files.delta

import java.util.concurrent.ExecutionException

import org.apache.spark.sql.catalyst.expressions.{Expression, ExpressionSet}
import org.apache.spark.sql.catalyst.expressions.Literal.TrueLiteral
import org.apache.spark.sql.delta.Snapshot
import org.apache.spark.sql.delta.actions.AddFile
import org.apache.spark.sql.delta.ferro.ShortList
import org.apache.spark.sql.delta.stats.{DeltaScanGenerator, PreparedDeltaFileIndex}
import org.sparkproject.guava.cache.CacheBuilder
import org.sparkproject.guava.util.concurrent.UncheckedExecutionException

/**
 * To look for deletion vectors, Delta lists all of a table's files whenever AQE plans one of its scans. It also
 * chooses a scan's files again if the optimizer has touched the filters.
 */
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
      dataFilters: Seq[Expression]): Seq[AddFile] = {
    val (filters, snapshot) = (partitionFilters ++ dataFilters, preparedScan.scannedSnapshot)
    val prepared = Seq(preparedScan.allFilters, preparedScan.filtersUsedForSkipping)
    if (filters.distinct == Seq(TrueLiteral)) RememberingIndex.allFiles(snapshot)
    else if (prepared.contains(ExpressionSet(filters)))
      super.matchingFiles(partitionFilters, dataFilters)
    else RememberingIndex.reader(snapshot).filesForScan(filters).files
  }
}

private object RememberingIndex {
  private val wholeLists = new PerSnapshot(it => reader(it).filesForScan(Seq(TrueLiteral)).files)
  private val shortLists = new PerSnapshot(ShortList.of)

  def allFiles(snapshot: Snapshot): Seq[AddFile] = wholeLists(snapshot)

  def reader(snapshot: Snapshot): DeltaScanGenerator =
    shortLists(snapshot).fold[DeltaScanGenerator](snapshot)(_.reader(snapshot))

  private final class PerSnapshot[T <: AnyRef](compute: Snapshot => T) {
    private val known = CacheBuilder.newBuilder.weakKeys.softValues.build[Snapshot, T]

    def apply(snapshot: Snapshot): T =
      try known.get(snapshot, () => compute(snapshot))
      catch {
        case failed @ (_: ExecutionException | _: UncheckedExecutionException) =>
          throw failed.getCause
      }
  }
}
