package org.apache.spark.sql.execution.ferro.shuffle

import java.io._
import java.nio.{ByteBuffer, ByteOrder}

import scala.reflect.ClassTag

import org.apache.spark.serializer._

import io.ferro.jni.{Incoming, Resident}

/**
 * The form of compact batches in a shuffle block: each is its length and its bytes. The key is a
 * partition number, which only the writer needs.
 */
private final class BatchSerializer extends Serializer with Serializable {
  override def supportsRelocationOfSerializedObjects: Boolean = true

  override def newInstance(): SerializerInstance = new SerializerInstance {
    override def serializeStream(out: OutputStream): SerializationStream = new BatchOutput(out)
    override def deserializeStream(in: InputStream): DeserializationStream = new BatchInput(in)

    private def onlyStreams = throw new UnsupportedOperationException("batches travel in streams")
    override def serialize[T: ClassTag](value: T): ByteBuffer = onlyStreams
    override def deserialize[T: ClassTag](bytes: ByteBuffer): T = onlyStreams
    override def deserialize[T: ClassTag](bytes: ByteBuffer, loader: ClassLoader): T = onlyStreams
  }
}

private object BatchSerializer {

  /** Streams take only arrays, so native memory passes through one that stays in the core's cache. */
  def scratch(bytes: Int): Array[Byte] = new Array(bytes.min(64 << 10))
}

/** A batch's pieces, written in order, are the same bytes as the whole. */
private final class BatchPiece(val batch: Array[Byte], val start: Int, val length: Int)

private final class BatchOutput(out: OutputStream) extends SerializationStream with Resident.Sink {
  override def writeKey[T: ClassTag](key: T): SerializationStream = this

  override def writeObject[T: ClassTag](value: T): SerializationStream = {
    val piece = (value: Any) match {
      case whole: Array[Byte] => new BatchPiece(whole, 0, whole.length)
      case other => other.asInstanceOf[BatchPiece]
    }
    if (piece.start == 0) writeLength(piece.batch.length)
    out.write(piece.batch, piece.start, piece.length)
    this
  }

  override def take(batch: ByteBuffer): Unit = {
    val scratch = BatchSerializer.scratch(batch.remaining)
    writeLength(batch.remaining)
    while (batch.hasRemaining) {
      val bytes = batch.remaining.min(scratch.length)
      batch.get(scratch, 0, bytes)
      out.write(scratch, 0, bytes)
    }
  }

  private def writeLength(length: Int): Unit =
    out.write(ByteBuffer.allocate(4).putInt(length).array)

  override def flush(): Unit = out.flush()
  override def close(): Unit = out.close()
}

private final class BatchInput(in: InputStream) extends DeserializationStream {
  override def readKey[T: ClassTag](): T = null.asInstanceOf[T]

  override def readObject[T: ClassTag](): T = {
    val head = in.readNBytes(StreamedBatch.HeadBytes)
    if (head.isEmpty) throw new EOFException
    new StreamedBatch(head, in).asInstanceOf[T]
  }

  override def close(): Unit = in.close()
}

/** `head` is its length, and its first word. */
private final class StreamedBatch(head: Array[Byte], rest: InputStream) extends Incoming {
  checkWhole(head.length, StreamedBatch.HeadBytes)

  override val length: Int = ByteBuffer.wrap(head).getInt
  val rows: Long = ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN).getLong(4)
  if (length < 8) throw new IOException("A shuffle block is damaged")

  override def readInto(all: ByteBuffer): Unit = {
    val scratch = BatchSerializer.scratch(length)
    all.put(head, 4, 8)
    while (all.hasRemaining) {
      val bytes = all.remaining.min(scratch.length)
      checkWhole(rest.readNBytes(scratch, 0, bytes), bytes)
      all.put(scratch, 0, bytes)
    }
  }

  def toArray: Array[Byte] = {
    val all = ByteBuffer.allocate(length)
    readInto(all)
    all.array
  }

  /** Spark takes any `EOFException` for the end, so this throws another. */
  private def checkWhole(bytes: Int, wanted: Int): Unit =
    if (bytes < wanted) throw new IOException("A shuffle block is cut short")
}

private object StreamedBatch {
  val HeadBytes: Int = 12
}
