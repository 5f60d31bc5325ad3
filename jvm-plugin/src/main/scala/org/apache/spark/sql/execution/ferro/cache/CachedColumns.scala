package org.apache.spark.sql.execution.ferro.cache

import java.io.{Externalizable, ObjectInput, ObjectOutput}
import java.util.concurrent.atomic.{AtomicBoolean, AtomicLong}

import com.esotericsoftware.kryo.DefaultSerializer
import com.esotericsoftware.kryo.serializers.ExternalizableSerializer
import org.apache.spark.sql.columnar.CachedBatch
import org.apache.spark.sql.types.DataType
import org.apache.spark.util.KnownSizeEstimation

import io.ferro.batch.{PackedBatch, PackedColumns, Storage}
import io.ferro.runtime.{Device, KeptBatch}

/**
 * One batch of a cached partition, as Spark's block manager holds it: columns on the device, which
 * Spark frees by closing this, or packed batches. Wherever Spark serializes it, for a disk, a
 * replica or a task on another executor, it becomes the latter.
 */
@DefaultSerializer(classOf[ExternalizableSerializer])
final class CachedColumns private (
    private var rows: Int,
    private var bytes: Long,
    private var packed: Vector[Array[Byte]],
    onDevice: Option[CachedColumns.OnDevice])
    extends CachedBatch
    with Externalizable
    with AutoCloseable
    with KnownSizeEstimation {
  import CachedColumns._

  /** For deserialization. */
  def this() = this(0, 0L, Vector.empty, None)

  override def numRows: Int = rows
  override def sizeInBytes: Long = bytes

  /** What Spark counts against its storage memory. */
  override def estimatedSize: Long =
    if (onDevice.exists(!_.fits)) MoreThanAnyHeap else ObjectBytes + packed.map(_.length.toLong).sum

  /** These columns as `TaskHost.next` hands them to an execution. */
  def pieces(columns: Array[Int]): Iterator[AnyRef] =
    onDevice.fold[Iterator[AnyRef]](onHost(columns))(d => Iterator.single(d.batch.asPiece(columns)))

  def onHost(columns: Array[Int]): Iterator[Array[Byte]] =
    onDevice.fold(packed.iterator.map(PackedColumns.select(_, columns)))(_.batch.packed(columns))

  override def close(): Unit = onDevice.foreach(_.close())

  override def writeExternal(out: ObjectOutput): Unit = {
    out.writeInt(rows)
    out.writeLong(bytes)
    for (batch <- onDevice.fold[Iterator[Array[Byte]]](packed.iterator)(d =>
        d.batch.packed(Array.range(0, d.width)))) {
      out.writeInt(batch.length)
      out.write(batch)
    }
    out.writeInt(0)
  }

  override def readExternal(in: ObjectInput): Unit = {
    rows = in.readInt()
    bytes = in.readLong()
    val lengths = Iterator.continually(in.readInt()).takeWhile(_ > 0)
    packed = lengths.map { length =>
      val batch = new Array[Byte](length)
      in.readFully(batch)
      batch
    }.toVector
  }
}

private[ferro] object CachedColumns {
  private val ObjectBytes = 128L

  /** Spark does not cache a partition that is too large, and computes it again for each query. */
  private val MoreThanAnyHeap = 1L << 44

  /** The bytes of all this executor's cached columns, spilled or not. */
  private val total = new AtomicLong

  def packed(batch: Array[Byte]): CachedColumns =
    new CachedColumns(PackedBatch.rowsIn(batch), batch.length.toLong, Vector(batch), None)

  def kept(batch: KeptBatch, types: Array[DataType], mayUseDisk: Boolean): CachedColumns = {
    val fits = total.addAndGet(batch.bytes) <= Device.poolBytes / 2 || mayUseDisk
    // Spark plans by this size. Its own cache gives a string 4 bytes beside the text, and not 16.
    val bytes = batch.bytes - 12L * batch.rows * types.count(Storage.isBytes)
    new CachedColumns(
      batch.rows,
      bytes,
      Vector.empty,
      Some(new OnDevice(batch, types.length, fits)))
  }

  private[ferro] final class OnDevice(val batch: KeptBatch, val width: Int, val fits: Boolean) {
    private val isOpen = new AtomicBoolean(true)

    def close(): Unit = if (isOpen.getAndSet(false)) {
      total.addAndGet(-batch.bytes)
      batch.close()
    }
  }
}
