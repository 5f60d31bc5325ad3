package io.ferro.files

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition
import org.apache.spark.sql.execution.{FileSourceScanExec, SQLExecution}
import org.apache.spark.sql.execution.datasources.{FilePartition, FileScanRDD, PartitionedFile}
import org.apache.spark.sql.execution.ferro.shim.{Shim, SparkInternals}
import org.apache.spark.sql.execution.metric.SQLMetrics
import org.apache.spark.sql.internal.SQLConf

import io.ferro.runtime.Capacity

/** Chooses the files that a scan reads, and deals them out to tasks. */
private object ScanTasks {
  private val UserSettings = Seq(
    SQLConf.FILES_MAX_PARTITION_BYTES,
    SQLConf.FILES_OPEN_COST_IN_BYTES,
    SQLConf.FILES_MIN_PARTITION_NUM,
    SQLConf.FILES_MAX_PARTITION_NUM,
    SQLConf.LEAF_NODE_DEFAULT_PARALLELISM
  ).map(_.key)

  /** What opening a file costs, in bytes read. */
  private val OpenCost = 256L << 10

  /** Decompressing a whole file is work for the host's cores, which Spark's small tasks keep busy. */
  def of(
      scan: FileSourceScanExec,
      largeTasks: Boolean,
      mayLeaveRows: Boolean,
      isCompressed: PartitionedFile => Boolean): Vector[Vector[PartitionedFile]] = {
    val listing = pruned(scan)
    val files = Shim.files(listing).toVector.filter(_.length > 0)
    if (scan.bucketedScan || scan.optionalBucketSet.isDefined) byBucket(scan)
    else if (scan.outputPartitioning == SinglePartition) Vector(files.sortBy(-_.length))
    else if (largeTasks && !UserSettings.exists(scan.conf.contains) && !files.exists(isCompressed))
      evenly(files, scan.session.sparkContext.defaultParallelism, mayLeaveRows)
    else likeSpark(files, listing, scan, isCompressed)
  }

  private def byBucket(scan: FileSourceScanExec) = {
    val partitions = SparkInternals.inputRDD(scan).asInstanceOf[FileScanRDD].filePartitions
    partitions.map(_.files.toVector.filter(_.length > 0)).toVector
  }

  /** The files that pass the partition filters, those with subqueries among them. */
  private def pruned(scan: FileSourceScanExec): Shim.FileListing = {
    val dynamic = scan.partitionFilters.filter(_.exists(_.isInstanceOf[PlanExpression[_]]))
    val listing = dynamic.reduceOption(And).fold(scan.selectedPartitions) { condition =>
      val partitionColumns =
        scan.output.drop(scan.requiredSchema.length).take(scan.relation.partitionSchema.length)
      val bound = BindReferences.bindReference(condition, partitionColumns)
      Shim.prune(scan.selectedPartitions, Predicate.createInterpreted(bound))
    }
    val (metrics, files) = (scan.driverMetrics, Shim.files(listing))
    metrics("numFiles").set(files.length.toLong)
    metrics("filesSize").set(files.map(_.length).sum)
    metrics.get("numPartitions").foreach(_.set(Shim.partitionCount(listing).toLong))
    val spark = scan.session.sparkContext
    val execution = spark.getLocalProperty(SQLExecution.EXECUTION_ID_KEY)
    SQLMetrics.postDriverMetricUpdates(spark, execution, metrics.values.toSeq)
    listing
  }

  /** Lays the files end to end, largest first as Spark does, and cuts that into equal stretches. */
  private def evenly(files: Vector[PartitionedFile], cores: Int, mayLeaveRows: Boolean) = {
    val sorted = files.sortBy(-_.length)
    val starts = sorted.scanLeft(0L)(_ + _.length + OpenCost)
    val stretch = starts.last / Capacity.current.scanTasks(starts.last, cores, mayLeaveRows) + 1
    val pieces = sorted.lazyZip(starts).flatMap { (file, start) =>
      val end = start + file.length
      (start / stretch to (end - 1) / stretch).map { task =>
        val (from, until) = ((task * stretch).max(start), ((task + 1) * stretch).min(end))
        task -> file.copy(start = from - start, length = until - from)
      }
    }
    pieces.groupMap(_._1)(_._2).toVector.sortBy(_._1).map(_._2.toVector)
  }

  private def likeSpark(
      files: Vector[PartitionedFile],
      listing: Shim.FileListing,
      scan: FileSourceScanExec,
      isCompressed: PartitionedFile => Boolean) = {
    val relation = scan.relation
    val most = FilePartition.maxSplitBytes(scan.session, listing)
    val splits = files.flatMap { file =>
      val staysWhole = isCompressed(file) && !relation.fileFormat.isSplitable(
        relation.sparkSession,
        relation.options,
        file.toPath)
      val step = if (staysWhole) file.length else most
      (0L until file.length by step).map { start =>
        file.copy(start = start, length = step.min(file.length - start))
      }
    }
    FilePartition
      .getFilePartitions(scan.session, splits.sortBy(-_.length), most)
      .map(_.files.toVector)
      .toVector
  }
}
