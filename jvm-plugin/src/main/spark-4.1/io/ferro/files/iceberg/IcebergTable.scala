package io.ferro.files.iceberg

import scala.jdk.CollectionConverters._

import org.apache.iceberg.{FileFormat, MetadataColumns, Schema, Table => Iceberg}
import org.apache.iceberg.spark.SparkUtil
import org.apache.iceberg.types.{Type, TypeUtil}
import org.apache.iceberg.types.Type.TypeID
import org.apache.iceberg.types.Types.NestedField
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{
  AttributeReference,
  AttributeSet,
  EqualTo,
  Expression,
  Literal,
  PredicateHelper
}
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils
import org.apache.spark.sql.execution.datasources.v2.{BatchScanExec, DataSourceRDD}
import org.apache.spark.sql.types._

import io.ferro.conf.Settings
import io.ferro.expr.Failures
import io.ferro.files.{FileScan, HadoopSettings, ScanPredicates, ScanSlot}
import io.ferro.files.Library.call
import io.ferro.files.parquet.ParquetScans
import io.ferro.lower.{Fusion, Table}
import io.ferro.runtime.Capacity
import io.ferro.wire.{FileTypes, Message, Types, Unsupported}
import io.ferro.wire.Message.variant

/** One scan. Iceberg has chosen the files, and Spark still applies all filters on their rows. */
private final class IcebergTable(node: BatchScanExec) extends PredicateHelper {
  import IcebergTable._

  private val scan = PlannedOnce.unwrapped(node.scan)
  private val table = call[Iceberg](scan, "table")
  private val projection = call[Schema](scan, "projection")
  private val fields = node.output.map(column => column -> projection.asStruct.field(column.name))
  private val tasks = node.inputPartitions.flatMap(IcebergSlot.tasksOf)

  /** Iceberg takes these from a file's partition, so the file need not have them. */
  private val partitionIds =
    table.specs.values.asScala.flatMap(_.identitySourceIds.asScala.map(_.toInt)).toSet

  def lower(fusion: Fusion): Table = {
    refusal.foreach(reason => throw Unsupported(reason))
    val lineage = new RowLineage(fields)
    val (ownConstants, ownStored) = fields.partition { case (_, field) =>
      ConstantIds(field.fieldId)
    }
    val (constants, stored) = (ownConstants ++ lineage.constants, ownStored ++ lineage.position)
    val isDeleted = Option.when(tasks.exists(!_.asFileScanTask.deletes.isEmpty))(AttributeReference(
      Deleted,
      ByteType)())
    val columns = stored.map(_._1) ++ isDeleted
    val schema = stored.map { case (column, field) =>
      numbered(StructField(column.name, column.dataType), field)
    } ++
      isDeleted.map(_ => numbered(StructField(Deleted, ByteType), MetadataColumns.IS_DELETED))

    val format = ParquetScans.message(
      StructType(schema),
      new FileTypes(withIds = true, PartialFunction.empty),
      fill)(
      "case_sensitive" -> true,
      "requires_ids" -> true,
      "corrected_calendar" -> true,
      "widens" -> true,
      "split_streams" -> false,
      "nanos_as_long" -> false,
      "checks_pages" -> false,
      "structs_outlive_fields" -> false,
      "uses_page_indexes" -> false,
      "uses_bloom_filters" -> false,
      "skips_by_keys" -> true,
      "filters" -> new ScanPredicates(columns).of(fusion.conditionAbove.toSeq.flatMap(skippingBy))
    )
    val slot = fusion.slot {
      val fromIceberg = (columns ++ constants.map(_._1)).map(column =>
        if (isDeleted.contains(column)) Literal(0.toByte) else lineage.fromIceberg(column))
      val readsDisk =
        PlainFiles(table.io.getClass.getName) && ScanSlot.readsDisk(new HadoopSettings(
          node.session,
          Map.empty))
      val constantTypes = constants.map { case (column, field) => field.fieldId -> column.dataType }
      new IcebergSlot(
        partitions(fusion),
        node.output,
        fromIceberg,
        constantTypes,
        readsDisk,
        Settings.Strict(node.conf))
    }
    val rows = FileScan.table(fusion, slot, format, columns, constants.map(_._1))
    isDeleted.fold(rows)(mark => rows.filter(EqualTo(mark, Literal(0.toByte)))).project(
      node.output.map(lineage.value))
  }

  /** The parts of a condition that Spark tests first, and that the files' statistics are about. */
  private def skippingBy(condition: Expression): Seq[Expression] = {
    val metadata = AttributeSet(fields.collect {
      case (column, field) if MetadataColumns.isMetadataColumn(field.fieldId) => column
    })
    splitConjunctivePredicates(condition)
      .takeWhile(part => part.deterministic && !Failures.mayFail(part))
      .filter(_.references.intersect(metadata).isEmpty)
  }

  private def refusal: Option[String] = {
    lazy val files = tasks.map(_.asFileScanTask)
    val data =
      projection.columns.asScala.filterNot(field => MetadataColumns.isMetadataColumn(field.fieldId))
    val all = TypeUtil.indexById(new Schema(data.asJava).asStruct).values.asScala
    val inner = all.filterNot(data.contains)
    if (tasks.exists(task => !task.isFileScanTask || task.isDataTask))
      Some("it reads no data files")
    else if (fields.exists(_._2 == null) || fields.length != projection.columns.size)
      Some("its columns are not Iceberg's")
    else if (node.outputOrdering.nonEmpty) Some("it promises an order")
    else if (files.exists(_.file.format != FileFormat.PARQUET))
      Some("it has files that are not Parquet")
    else if (files.exists(task =>
        task.file.keyMetadata != null || task.deletes.asScala.exists(_.keyMetadata != null)))
      Some("it has encrypted files")
    else if (inner.exists(field => field.initialDefault != null || partitionIds(field.fieldId)))
      Some("a nested field has a default, or is a partition column")
    else
      fields.collectFirst {
        case (column, field)
            if MetadataColumns.isMetadataColumn(field.fieldId) && !KnownIds(field.fieldId) =>
          s"the column ${column.name} is not supported"
      }.orElse(all.map(_.`type`).find(it => !KnownTypes(it.typeId)).map(it =>
        s"type $it is not supported"))
  }

  private def fill(column: StructField): Message = ParquetUtils.getFieldId(column) match {
    case PositionId => "row_index"
    case id if id == MetadataColumns.IS_DELETED.fieldId => "marks"
    case id =>
      val field = projection.findField(id)
      if (partitionIds(
          id) || field.isRequired || (field.initialDefault != null && field.`type`.isNestedType))
        "unknown"
      else if (field.initialDefault == null) "null"
      else variant(
        "default",
        Types.scalar(
          SparkUtil.internalToSpark(field.`type`, field.initialDefault),
          column.dataType))
  }

  /** Spark's own, after runtime filters. Unless a join relies on them, neighbours are joined to suit the device. */
  private def partitions(fusion: Fusion): RDD[InternalRow] = {
    val own = node.inputRDD
    val all = own.partitions.toSeq.flatMap(IcebergSlot.inputsOf)
    val bytes = all.map(IcebergSlot.tasksOf(_).map(_.sizeBytes).sum)
    val count =
      Capacity.current.scanTasks(bytes.sum, own.context.defaultParallelism, fusion.isBelowOddRows)
    if (!fusion.largeTasks || count >= all.length || !node.outputPartitioning.isInstanceOf[
        UnknownPartitioning]) own
    else {
      val stretch = bytes.sum / count + 1
      val groups = all.zip(bytes.scanLeft(0L)(_ + _)).groupMap(_._2 / stretch)(_._1).toSeq.sortBy(
        _._1).map(_._2)
      new DataSourceRDD(own.context, groups, node.readerFactory, false, Map.empty)
    }
  }
}

private object IcebergTable {
  private val Deleted = "_deleted"
  private val PositionId = MetadataColumns.ROW_POSITION.fieldId
  private val ConstantIds = Set(
    MetadataColumns.FILE_PATH.fieldId,
    MetadataColumns.SPEC_ID.fieldId,
    MetadataColumns.PARTITION_COLUMN_ID)
  private val KnownIds = ConstantIds ++ RowLineage.Ids + PositionId

  /** These read a local file as it lies on the disk. */
  private val PlainFiles =
    Set("org.apache.iceberg.hadoop.HadoopFileIO", "org.apache.iceberg.io.ResolvingFileIO")

  val KnownTypes = {
    import TypeID._
    Set(
      BOOLEAN,
      INTEGER,
      LONG,
      FLOAT,
      DOUBLE,
      DATE,
      TIMESTAMP,
      STRING,
      FIXED,
      BINARY,
      DECIMAL,
      STRUCT,
      LIST,
      MAP)
  }

  /** Spark's field, with Iceberg's id on it and on all within it. */
  private def numbered(column: StructField, field: NestedField): StructField = {
    val id = new MetadataBuilder().putLong(ParquetUtils.FIELD_ID_METADATA_KEY, field.fieldId.toLong)
    StructField(column.name, numbered(column.dataType, field.`type`), metadata = id.build())
  }

  private def numbered(spark: DataType, iceberg: Type): DataType = spark match {
    case StructType(parts) =>
      StructType(parts.map(part => numbered(part, iceberg.asStructType.field(part.name))))
    case array: ArrayType => array.copy(numbered(array.elementType, iceberg.asListType.elementType))
    case MapType(key, value, nullable) =>
      MapType(
        numbered(key, iceberg.asMapType.keyType),
        numbered(value, iceberg.asMapType.valueType),
        nullable)
    case flat => flat
  }
}
