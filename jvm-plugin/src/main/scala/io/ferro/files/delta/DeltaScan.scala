package io.ferro.files.delta

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.spark.sql.execution.FileSourceScanExec
import org.apache.spark.sql.execution.datasources.PartitionedFile
import org.apache.spark.sql.types.{StructField, StructType}

import io.ferro.files.{FileSourceTable, RowMarks, TableSource}
import io.ferro.files.Library.{call, module}
import io.ferro.files.parquet.ParquetScans
import io.ferro.wire.{Message, Unsupported}

/** Delta has chosen the files, and filters by the column that says which rows are deleted. */
private object DeltaScan
    extends ParquetScans("[Delta Lake](tables.md), with column mapping and deletion vectors.") {
  val Package = "org.apache.spark.sql.delta"

  /** Those whose file format has been compared with this. */
  private val Versions = Seq("3.3", "4.4")

  private val IsDeleted = "__delta_internal_is_row_deleted"
  private val CountedRow = "__delta_internal_row_index"
  private val UsesRowIndex = "spark.databricks.delta.deletionVectors.useMetadataRowIndex"

  def versionIn(loader: ClassLoader): String =
    call[String](module("io.delta.package", loader), "VERSION")

  def isDeltas(format: AnyRef): Boolean =
    format.getClass.getName == s"$Package.DeltaParquetFileFormat"

  override def claims(scan: FileSourceScanExec): Boolean = isDeltas(scan.relation.fileFormat)

  override protected def source(scan: FileSourceScanExec): TableSource = new FileSourceTable(scan) {
    override lazy val marks: Option[RowMarks] =
      if (!scan.requiredSchema.names.contains(IsDeleted)) None
      else call[Option[String]](scan.relation.fileFormat, "tablePath").map(new DeletionVectors(_))
  }

  override protected def schemaInFiles(scan: FileSourceScanExec): StructType = {
    val (format, names) = (scan.relation.fileFormat, scan.requiredSchema.names)
    val version = versionIn(format.getClass.getClassLoader)
    if (!Versions.exists(known => version.startsWith(s"$known.")))
      throw Unsupported(s"Ferro does not know Delta $version")
    // Its reader then counts rows from the start of a split, and so could not take over within one.
    val countsRows = !call[Boolean](format, "optimizationsEnabled") || !scan.conf.getConfString(
      UsesRowIndex,
      "true").toBoolean
    if (names.contains(CountedRow) || (names.contains(IsDeleted) && countsRows))
      throw Unsupported(s"$UsesRowIndex is off")
    if (names.contains(IsDeleted) && source(scan).marks.isEmpty)
      throw Unsupported("its deletion vectors have no folder")
    call[StructType](format, "prepareSchemaForRead", scan.requiredSchema)
  }

  override protected def fill(field: StructField): Message =
    if (field.name == IsDeleted) "marks" else super.fill(field)
}

/** A vector's name is its descriptor, as Delta encodes that. */
private final class DeletionVectors(table: String) extends RowMarks {
  import DeltaScan.Package

  /** The change feed also asks for just the rows that a vector has. */
  override def of(file: PartitionedFile): Option[(String, Boolean)] = {
    val values = file.otherConstantMetadataColumnValues
    values.get("row_index_filter_id_encoded").map { descriptor =>
      values("row_index_filter_type").toString match {
        case "IF_CONTAINED" => (descriptor.toString, false)
        case "IF_NOT_CONTAINED" => (descriptor.toString, true)
        case other =>
          throw new IllegalStateException(s"${file.urlEncodedPath} has the row filter $other")
      }
    }
  }

  override def load(name: String, conf: Configuration): Array[Long] = {
    def delta(name: String) = module(s"$Package.$name", Thread.currentThread.getContextClassLoader)
    val descriptor =
      call[AnyRef](delta("actions.DeletionVectorDescriptor"), "deserializeFromBase64", name)
    val stored =
      call[AnyRef](delta("deletionvectors.StoredBitmap"), "create", descriptor, new Path(table))
    val store = call[AnyRef](delta("storage.dv.DeletionVectorStore"), "createInstance", conf)
    call[Array[Long]](call[AnyRef](stored, "load", store), "toArray")
  }
}
