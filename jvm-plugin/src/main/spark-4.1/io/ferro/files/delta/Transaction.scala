package io.ferro.files.delta

import org.apache.spark.sql.Dataset
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, Project}
import org.apache.spark.sql.catalyst.types.DataTypeUtils
import org.apache.spark.sql.classic.SparkSession
import org.apache.spark.sql.delta._
import org.apache.spark.sql.delta.actions.FileAction
import org.apache.spark.sql.delta.constraints.{
  Constraint,
  DeltaInvariantChecker,
  Constraints => Declared
}
import org.apache.spark.sql.delta.files.{DeltaFileFormatWriter, TransactionalWrite}
import org.apache.spark.sql.delta.hooks.AutoCompact
import org.apache.spark.sql.delta.schema.InnerInvariantViolationException
import org.apache.spark.sql.delta.sources.DeltaSQLConf
import org.apache.spark.sql.delta.util.TableParquetVersionOption
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources.V1WritesUtils
import org.apache.spark.sql.execution.datasources.FileFormatWriter.OutputSpec
import org.apache.spark.sql.execution.streaming.runtime.IncrementalExecution
import org.apache.spark.sql.types.StructType

import io.ferro.files.Library.call
import io.ferro.lower.FallbackLog
import io.ferro.wire.{Types, Unsupported}

/**
 * Delta's transaction, but it writes data files through a `WriteFiles`, which Ferro can replace. Delta still
 * prepares the rows, names the files, and commits.
 */
private final class Transaction(own: OptimisticTransaction)
    extends OptimisticTransaction(own.deltaLog, own.catalogTable, own.snapshot) {

  override def writeFiles(
      data: Dataset[_],
      options: Option[DeltaOptions],
      isOptimize: Boolean,
      moreConstraints: Seq[Constraint]): Seq[FileAction] = {
    val isStream = data.isStreaming || data.queryExecution.isInstanceOf[IncrementalExecution]
    val write =
      try Option.unless(isStream)(plan(data, options, isOptimize, moreConstraints))
      catch {
        case Unsupported(reason) =>
          FallbackLog.say(data.sparkSession, s"Ferro leaves a write to Delta: $reason")
          None
      }
    write.fold(super.writeFiles(data, options, isOptimize, moreConstraints))(_())
  }

  /** Changes nothing until its result is called. */
  private def plan(
      input: Dataset[_],
      options: Option[DeltaOptions],
      isOptimize: Boolean,
      moreConstraints: Seq[Constraint]): () => Seq[FileAction] = {
    val session = input.sparkSession.asInstanceOf[SparkSession]
    val fileOptions = optionsOfFiles(session, options, isOptimize)
    val (data, partitionSchema) = performCDCPartition(input)
    val (execution, columns, generated, identities) = normalizeData(deltaLog, options, data)
    if (identities.nonEmpty || trackHighWaterMarks.exists(_.nonEmpty))
      throw Unsupported("it has an identity column")
    if (columns.exists(it => Types.hasVariant(it.dataType)))
      throw Unsupported("it has a variant column")
    if (Types.parts(DataTypeUtils.fromAttributes(columns)).contains(new StructType))
      throw Unsupported("it has an empty struct")
    val keys = getPartitioningColumns(partitionSchema, columns)
    val hadoop =
      session.sessionState.newHadoopConfWithOptions(metadata.configuration ++ deltaLog.options)
    // Unlike Spark's, these files have the partition columns too.
    DeltaSink.format(
      columns,
      fileOptions,
      session.sessionState.conf,
      session.sessionState.newHadoopConfWithOptions(fileOptions))
    val (tracker, _) =
      getOptionalStatsTrackerAndStatsCollection(columns, deltaLog.dataPath, partitionSchema, data)
    val statistics = tracker.map(new FileStatistics(_))
    val constraints = Declared.getAll(metadata, session) ++ generated ++ moreConstraints
    Declared.validateCheckConstraints(session, constraints, deltaLog, metadata.schema)
    val keyPositions = keys.map(columns.indexOf)
    val rows = checked(session, execution.analyzed, keyPositions, constraints)

    () => {
      hasWritten = true
      val (format, committer) =
        (deltaLog.fileFormat(protocol, metadata), getCommitter(deltaLog.dataPath))
      def write(files: SparkPlan, command: WriteDataFiles): Unit = DeltaFileFormatWriter.write(
        session,
        files,
        format,
        new WithPartitionTypes(committer, keys.map(it => it.name -> it.dataType).toMap),
        OutputSpec(deltaLog.dataPath.toString, Map.empty, columns),
        hadoop,
        keys,
        bucketSpec = None,
        statistics.toSeq ++ historyTracker(session, command),
        fileOptions
      )
      run(session, WriteDataFiles(rows, format, keyPositions.map(rows.output), fileOptions, write))

      val added = committer.addedStatuses.toSeq
        .map(file =>
          tracker.fold(file)(it => file.copy(stats = it.recordedStats(file.toPath.getName))))
        .filterNot(_.numLogicalRecords.contains(0L))
      if (added.nonEmpty && !isOptimize) registerPostCommitHook(AutoCompact)
      added ++ committer.changeFiles
    }
  }

  private def optionsOfFiles(
      session: SparkSession,
      options: Option[DeltaOptions],
      isOptimize: Boolean) = {
    val conf = session.sessionState.conf
    val wantsShuffle =
      options.flatMap(_.optimizeWrite).getOrElse(TransactionalWrite.shouldOptimizeWrite(
        metadata,
        conf))
    for (key <- (metadata.configuration ++ deltaLog.options).keys
      if Seq("parquet.", "spark.sql.").exists(key.startsWith))
      throw Unsupported(s"the property $key is not supported")
    if (!conf.plannedWriteEnabled) throw Unsupported("planned writes are off")
    if (IcebergCompat.isAnyEnabled(metadata))
      throw Unsupported("the table is compatible with Iceberg")
    if (wantsShuffle && !isOptimize) throw Unsupported("it is an optimized write")

    val storesKeys = protocol.isFeatureSupported(MaterializePartitionColumnsTableFeature) ||
      !DeltaConfigs.WRITE_PARTITION_COLUMNS_TO_PARQUET.fromMetaData(metadata).contains(false)
    val all = options.map(call[Map[String, String]](_, "options"))
    val chosen = Transaction.FileOptions.flatMap(key => all.flatMap(_.get(key)).map(key -> _)).toMap
    chosen ++ TableParquetVersionOption.getWriterOptions(session, chosen, metadata.configuration) +
      (DeltaOptions.WRITE_PARTITION_COLUMNS -> storesKeys.toString)
  }

  /** A constraint sees an empty partition value as the null that a reader will get. */
  private def checked(
      session: SparkSession,
      rows: LogicalPlan,
      keys: Seq[Int],
      constraints: Seq[Constraint]) =
    if (constraints.isEmpty) rows
    else {
      val nulled = V1WritesUtils.convertEmptyToNull(rows.output, keys.map(rows.output))
      DeltaInvariantChecker(
        session,
        if (nulled.isEmpty) rows else Project(nulled, rows),
        constraints)
    }

  private def historyTracker(session: SparkSession, command: WriteDataFiles) =
    Option.when(session.sessionState.conf.getConf(DeltaSQLConf.DELTA_HISTORY_METRICS_ENABLED)) {
      registerSQLMetrics(session, command.metrics)
      command.basicWriteJobStatsTracker(deltaLog.newDeltaHadoopConf())
    }

  private def run(session: SparkSession, command: WriteDataFiles): Unit =
    try session.sessionState.executePlan(command).assertCommandExecuted()
    catch { case InnerInvariantViolationException(violation) => throw violation }
}

private object Transaction {

  /** Those of a write's options that Delta passes on to its files. */
  private val FileOptions = {
    import DeltaOptions._
    Seq(MAX_RECORDS_PER_FILE, COMPRESSION, PARQUET_VERSION, PARQUET_OUTPUT_TIMESTAMP_TYPE)
  }
}
