package org.apache.spark.sql.execution.ferro.cache

import org.apache.spark.SparkConf
import org.apache.spark.internal.config.Kryo
import org.apache.spark.rdd.{MapPartitionsRDD, RDD}
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, Expression}
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.execution.columnar.InMemoryRelation
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.internal.StaticSQLConf.SPARK_CACHE_SERIALIZER
import org.apache.spark.sql.vectorized.ColumnarBatch
import org.apache.spark.storage.StorageLevel

import io.ferro.conf.Settings
import io.ferro.lower.{Fusion, Table}
import io.ferro.runtime.BatchesToRowsRDD
import io.ferro.wire.{Types, Unsupported}

/**
 * Caches a plan as [[CachedColumns]] if Ferro is enabled at the time and can hold its types, and
 * otherwise as Spark does. Spark's operators read either form.
 */
final class CacheSerializer extends CacheInput {
  import CacheSerializer._

  override protected def wantsColumns(schema: Seq[Attribute]): Boolean =
    isInstalled && Settings.Enabled(SQLConf.get) && canHold(schema)

  override def convertColumnarBatchToCachedBatch(
      input: RDD[ColumnarBatch],
      schema: Seq[Attribute],
      level: StorageLevel,
      conf: SQLConf): RDD[CachedBatch] =
    new ToCacheRDD(Fusion.run(input.context, largeTasks = false)(_.batches(schema)(input)), level)

  /** Only Spark's batches have bounds by which to skip them. */
  override def buildFilter(
      predicates: Seq[Expression],
      cached: Seq[Attribute]): (Int, Iterator[CachedBatch]) => Iterator[CachedBatch] = {
    val sparks = super.buildFilter(predicates, cached)
    (index, partition) => {
      val batches = partition.buffered
      if (batches.headOption.exists(_.isInstanceOf[CachedColumns])) batches
      else sparks(index, batches)
    }
  }

  override def vectorTypes(attributes: Seq[Attribute], conf: SQLConf): Option[Seq[String]] = None

  override def convertCachedBatchToColumnarBatch(
      input: RDD[CachedBatch],
      cached: Seq[Attribute],
      selected: Seq[Attribute],
      conf: SQLConf): RDD[ColumnarBatch] =
    if (holdsColumns(input)) read(input, cached, selected)
    else super.convertCachedBatchToColumnarBatch(input, cached, selected, conf)

  override def convertCachedBatchToInternalRow(
      input: RDD[CachedBatch],
      cached: Seq[Attribute],
      selected: Seq[Attribute],
      conf: SQLConf): RDD[InternalRow] =
    if (holdsColumns(input)) new BatchesToRowsRDD(read(input, cached, selected))
    else super.convertCachedBatchToInternalRow(input, cached, selected, conf)
}

object CacheSerializer {

  /** Spark keeps one serializer for the JVM, which may go on to an application without Ferro. */
  private def isInstalled =
    SQLConf.get.getConf(SPARK_CACHE_SERIALIZER) == classOf[CacheSerializer].getName

  /** Leaves a serializer that the user chose, and Spark's if Kryo takes only classes it knows. */
  def install(conf: SparkConf): Unit =
    if (!conf.get(Kryo.KRYO_REGISTRATION_REQUIRED))
      conf.setIfMissing(SPARK_CACHE_SERIALIZER.key, classOf[CacheSerializer].getName)

  def canHold(schema: Seq[Attribute]): Boolean =
    try {
      schema.foreach(column => Types.translate(column.dataType))
      true
    } catch { case Unsupported(_) => false }

  /** False if it is known that the relation's batches are no [[CachedColumns]]. */
  def mayHoldColumns(relation: InMemoryRelation): Boolean =
    relation.cacheBuilder.serializer.isInstanceOf[CacheSerializer] && !CacheInput.isSparks(relation)

  def holdsColumns(rdd: RDD[_]): Boolean = rdd match {
    case counted: MapPartitionsRDD[_, _] => holdsColumns(counted.prev)
    case _: ToCacheRDD | _: DeviceCacheRDD[_] => true
    case _ => false
  }

  /** The `selected` columns of [[CachedColumns]]. */
  def read(
      batches: RDD[CachedBatch],
      cached: Seq[Attribute],
      selected: Seq[Attribute]): RDD[ColumnarBatch] = {
    val columns = selected.map(column => cached.indexWhere(_.exprId == column.exprId))
    new FromCacheRDD(batches, columns.toArray, Table.types(selected))
  }
}
