package org.apache.spark.sql.delta.ferro

import org.apache.hadoop.fs.Path
import org.apache.spark.sql.{Column, DataFrame, Dataset}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.encoders.encoderFor
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.delta.{DataFrameUtils, DeltaColumnMappingMode, Snapshot}
import org.apache.spark.sql.delta.actions.{AddFile, Metadata, Protocol, SingleAction}
import org.apache.spark.sql.delta.implicits.{addFileEncoder, singleActionEncoder}
import org.apache.spark.sql.delta.stats._
import org.apache.spark.sql.execution.LogicalRDD
import org.apache.spark.sql.execution.ferro.shim.SparkInternals.interpreted
import org.apache.spark.sql.functions.when
import org.apache.spark.sql.types.StructType

/** The few files of a snapshot, which Delta has replayed, on the driver. It must not keep the snapshot alive. */
final class ShortList private (val files: Seq[AddFile]) {
  private var parsed = Option.empty[LocalRelation]

  /** Delta's own choice of files, with no job and no generated code. */
  def reader(snapshot: Snapshot): DeltaScanGenerator = new LocalReader(snapshot, this)

  private[ferro] def withStats(parse: => LocalRelation): LocalRelation = synchronized {
    if (parsed.isEmpty) parsed = Some(parse)
    parsed.get
  }
}

object ShortList {
  val MostLogBytes: Long = 2L << 20

  /** One for all tables, since its code takes longer to generate than a short log to read. */
  private lazy val action = encoderFor(singleActionEncoder).resolveAndBind().createDeserializer()

  /** None for a long log, or for a state that Delta has something to say about. */
  def of(snapshot: Snapshot): Option[ShortList] = for {
    state <- if (isShort(snapshot)) replayed(snapshot) else None
    if state.exists(_.protocol == snapshot.protocol) && state.exists(
      _.metaData == snapshot.metadata)
  } yield new ShortList(state.flatMap(action => Option(action.add)))

  private def isShort(snapshot: Snapshot) =
    snapshot.deltaFileSizeInBytes() + snapshot.checkpointSizeInBytes() <= MostLogBytes

  private def replayed(snapshot: Snapshot): Option[Seq[SingleAction]] =
    Some(snapshot.stateDF.queryExecution.analyzed).collect { case cached: LogicalRDD =>
      cached.rdd.collect().toVector.map(row => synchronized(action(row)))
    }
}

/** The test of its partition comes first, and then that of its statistics. */
private final case class TestedFile(file: AddFile, testsPassed: Int, rows: Option[Long])

/** Delta still turns a scan's filters into tests of partitions and statistics. This only evaluates those. */
private final class LocalReader(override val snapshotToScan: Snapshot, list: ShortList)
    extends DataSkippingReader {
  uncache()

  override protected def spark: SparkSession = SparkSession.active

  override def allFiles: Dataset[AddFile] = spark.createDataset(list.files)

  override protected def withStatsInternal: DataFrame = DataFrameUtils.ofRows(
    spark,
    list.withStats {
      val frame = super.withStatsInternal
      LocalRelation(frame.queryExecution.analyzed.output, rowsOf(frame))
    })

  override protected def getAllFiles(keepNumRecords: Boolean): Seq[AddFile] =
    if (keepNumRecords) super.getAllFiles(keepNumRecords) else list.files.map(_.copy(stats = null))

  override protected def getDataSkippedFiles(
      partitionFilters: Column,
      dataFilters: DataSkippingPredicate,
      keepNumRecords: Boolean): (Seq[AddFile], Seq[DataSize]) =
    if (keepNumRecords) super.getDataSkippedFiles(partitionFilters, dataFilters, keepNumRecords)
    else {
      val mayMatch = dataFilters.expr || !verifyStatsForFilter(dataFilters.referencedStats)
      val testsPassed = when(partitionFilters, when(mayMatch, 2).otherwise(1)).otherwise(0)
      val rows = rowsOf(withStats.select(
        testsPassed,
        getStatsColumnOrNullLiteral(DeltaStatistics.NUM_RECORDS)))
      val tested = list.files.lazyZip(rows).map { (file, row) =>
        TestedFile(file, row.getInt(0), Option.unless(row.isNullAt(1))(row.getLong(1)))
      }
      val passing = (0 to 2).map(tests => tested.filter(_.testsPassed >= tests))
      (passing.last.map(_.file.copy(stats = null)), passing.map(sizeOf))
    }

  private def sizeOf(files: Seq[TestedFile]): DataSize = {
    val stored = Option.when(files.forall(_.rows.isDefined))(files.flatMap(_.rows).sum)
    val deleted = files.flatMap(it => Option(it.file.deletionVector)).map(_.cardinality).sum
    val bytes = files.map(_.file.size).sum
    DataSize(Some(bytes), stored, Some(files.length.toLong), stored.map(_ - deleted))
  }

  private def rowsOf(frame: DataFrame): Seq[InternalRow] =
    interpreted(frame.queryExecution.executedPlan.executeCollect().toVector)

  override private[delta] def sizeInBytesIfKnown: Option[Long] = Some(list.files.map(_.size).sum)
  override private[delta] def numOfFilesIfKnown: Option[Long] = Some(list.files.length.toLong)

  override def path: Path = snapshotToScan.path
  override def redactedPath: String = snapshotToScan.redactedPath
  override def version: Long = snapshotToScan.version
  override def metadata: Metadata = snapshotToScan.metadata
  override def protocol: Protocol = snapshotToScan.protocol
  override def schema: StructType = snapshotToScan.schema
  override def tableSchema: StructType = snapshotToScan.tableSchema
  override def outputTableStatsSchema: StructType = snapshotToScan.outputTableStatsSchema
  override def outputAttributeSchema: StructType = snapshotToScan.outputAttributeSchema
  override def columnMappingMode: DeltaColumnMappingMode = snapshotToScan.columnMappingMode
  override val statsColumnSpec: DeltaStatsColumnSpec = snapshotToScan.statsColumnSpec
  override lazy val statsSchema: StructType = snapshotToScan.statsSchema
}
