package org.apache.spark.sql.execution.ferro.files

import java.util.Date

import org.apache.spark.internal.io.SparkHadoopWriterUtils
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression}
import org.apache.spark.sql.connector.write.WriterCommitMessage
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.datasources._
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types._

import io.ferro.lower.{Fusion, GpuExec, Inputs, Table}
import io.ferro.runtime.{BatchesToRowsRDD, NativeMetrics}
import io.ferro.wire.{FileTypes, Message, Unsupported}
import io.ferro.wire.Message.struct

/**
 * Writes its child's rows as files of the sink's format, which it encodes on the device. It extends
 * the node that it replaces, since Spark 3.5 takes no other class.
 */
final class GpuWriteFiles(write: WriteFilesExec, sink: FileSink)
    extends WriteFilesExec(
      write.child,
      write.fileFormat,
      write.partitionColumns,
      write.bucketSpec,
      write.options,
      write.staticPartitions)
    with GpuExec {

  @transient private lazy val nativeMetrics = new NativeMetrics(sparkContext)

  /** The command above counts the rows and the files. */
  @transient override lazy val metrics: Map[String, SQLMetric] =
    nativeMetrics.byName - "numOutputRows"

  /** Makes Spark give it batches. */
  override def supportsColumnar: Boolean = true

  override protected def doExecuteWrite(spec: WriteFilesSpec): RDD[WriterCommitMessage] = {
    val job = spec.description
    val jobId = SparkHadoopWriterUtils.createJobTrackerID(new Date)
    val task = new WriteTask(job, spec.committer, jobId, sink, options)
    val files = Fusion.run(sparkContext, largeTasks = false) { fusion =>
      val input = fusion.input(child).named(job.allColumns)
      val slot = fusion.slot(task)
      lower(
        input,
        job.dataColumns,
        job.partitionColumns ++ job.bucketSpec.map(_.bucketIdExpression),
        job.maxRecordsPerFile,
        slot,
        job.statsTrackers.collectFirst { case tracker: Summarizing =>
          fusion.slot(task.summaries(tracker)) -> tracker
        }
      )
        .followedBy("measured", "id" -> fusion.measure(nativeMetrics), "name" -> nodeName)
    }
    // Even a result with no partitions gets a file, which holds its schema.
    val keys =
      if (files.partitions.isEmpty) sparkContext.parallelize(Seq.empty[InternalRow], 1)
      else new BatchesToRowsRDD(files)
    keys.mapPartitionsInternal(keys => Iterator.single(task.run(keys)))
  }

  /** A row of partition values, and any bucket, for each file. The files' parts go to `slot`. */
  private def lower(
      input: Table,
      data: Seq[Attribute],
      keys: Seq[Expression],
      fileRows: Long,
      slot: Int,
      summarizing: Option[(Int, Summarizing)] = None): Table = {
    val hadoop = session.sessionState.newHadoopConfWithOptions(options)
    val rows = input.project(sink.encoded(data, options, conf) ++ keys)
    val columns =
      rows.columns.dropRight(keys.length).map(c =>
        FileTypes.ForWriting.field(c.name, c.dataType, c.nullable))
    val inputs = new Inputs(rows)
    val summary = summarizing.map { case (slot, tracker) =>
      val reductions = tracker.aggregates.map(Summarizing.reduction(_, inputs)).toVector
      struct("slot" -> slot, "reductions" -> reductions, "columns" -> inputs.computedColumns)
    }
    inputs.table
      .followedBy(
        "write",
        "slot" -> slot,
        "columns" -> columns,
        "file_rows" -> Option.when(fileRows > 0)(Message.fromLong(fileRows)),
        "format" -> sink.format(data, options, conf, hadoop),
        "summary" -> summary
      )
      .named(rows.columns.takeRight(keys.length))
  }

  /** Options may hold secrets. */
  override protected def stringArgs: Iterator[Any] = Iterator(child)

  override def verboseStringWithOperatorId(): String =
    s"\n$formattedNodeName\nInput: ${child.output.mkString("[", ", ", "]")}\n"

  override def canEqual(other: Any): Boolean = other.isInstanceOf[GpuWriteFiles]
  override def equals(other: Any): Boolean = canEqual(other) && super.equals(other)

  override def makeCopy(arguments: Array[AnyRef]): SparkPlan = {
    val copy = new GpuWriteFiles(write.makeCopy(arguments).asInstanceOf[WriteFilesExec], sink)
    copy.copyTagsFrom(this)
    copy
  }

  override protected def withNewChildInternal(newChild: SparkPlan): WriteFilesExec =
    new GpuWriteFiles(write.copy(child = newChild), sink)
}

object GpuWriteFiles {

  /** Throws `Unsupported` if Ferro cannot write the files that Spark would. */
  def replacing(write: WriteFilesExec, sinks: Seq[FileSink]): GpuWriteFiles = {
    val sink = sinks.find(_.claims(write.fileFormat)).getOrElse {
      throw Unsupported(s"only Spark writes the format ${write.fileFormat}")
    }
    val (keys, data) = write.child.output.partition(AttributeSet(write.partitionColumns).contains)
    refusal(write, keys, data).foreach(reason => throw Unsupported(reason))
    val gpu = new GpuWriteFiles(write, sink)
    val bucket = V1WritesUtils.getWriterBucketSpec(write.bucketSpec, data, write.options).map(
      _.bucketIdExpression)
    gpu.lower(
      Fusion.trial(write.session.sparkContext).input(write.child),
      data,
      keys ++ bucket,
      0,
      0)
    gpu.copyTagsFrom(write)
    gpu
  }

  private def refusal(write: WriteFilesExec, keys: Seq[Attribute], data: Seq[Attribute]) = {
    if (data.isEmpty) Some("it writes no columns")
    else if ((keys.nonEmpty || write.bucketSpec.isDefined) && write.conf.maxConcurrentOutputFileWriters > 0)
      Some(s"${SQLConf.MAX_CONCURRENT_OUTPUT_FILE_WRITERS.key} is set")
    // Ferro's keys would not tell -0.0 from 0.0, as the names of folders do.
    else Option.when(keys.exists(key => Set[DataType](FloatType, DoubleType)(key.dataType)))(
      "it is partitioned by a float")
  }
}
