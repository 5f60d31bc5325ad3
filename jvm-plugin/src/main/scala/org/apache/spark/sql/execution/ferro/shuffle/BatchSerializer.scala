package org.apache.spark.sql.execution.ferro.shuffle

import java.io._
import java.nio.ByteBuffer

import scala.reflect.ClassTag

import org.apache.spark.serializer._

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

private[ferro] final class BatchOutput(stream: OutputStream) extends SerializationStream {
  private val out = new DataOutputStream(stream)

  override def writeKey[T: ClassTag](key: T): SerializationStream = this

  override def writeObject[T: ClassTag](value: T): SerializationStream = {
    val batch = value.asInstanceOf[Array[Byte]]
    out.write(ByteBuffer.allocate(4).putInt(batch.length).array)
    out.write(batch)
    this
  }

  override def flush(): Unit = out.flush()
  override def close(): Unit = out.close()
}

private final class BatchInput(in: InputStream) extends DeserializationStream {
  override def readKey[T: ClassTag](): T = null.asInstanceOf[T]

  /** Spark takes any `EOFException` for the end, so a block that is cut short throws another. */
  override def readObject[T: ClassTag](): T = {
    def whole(bytes: Array[Byte], length: Int) =
      if (bytes.length == length) bytes else throw new IOException("A shuffle block is cut short")
    val header = in.readNBytes(4)
    if (header.isEmpty) throw new EOFException
    val length = ByteBuffer.wrap(whole(header, 4)).getInt
    whole(in.readNBytes(length), length).asInstanceOf[T]
  }

  override def close(): Unit = in.close()
}
