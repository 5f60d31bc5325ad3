package org.apache.spark.sql.execution.ferro.shim

import java.io.{DataInputStream, DataOutputStream}
import java.nio.ByteBuffer

import scala.util.Using

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.ferro.shim.SparkInternals.codec
import org.apache.spark.util.io.{ChunkedByteBuffer, ChunkedByteBufferOutputStream}

/**
 * Brings `UnsafeRow`s to the driver. They are compressed, so `spark.driver.maxResultSize` allows as
 * many as in Spark. Its own way passes lambdas, whose bytecode it inspects for longer than a small job
 * runs.
 */
object CollectRows {
  private val ChunkBytes = 64 << 10
  private val End = -1

  def apply(rows: RDD[InternalRow], fields: Int): Array[InternalRow] =
    rows.context.runJob(rows, Write).flatMap(read(_, fields))

  private object Write extends ((TaskContext, Iterator[InternalRow]) => ChunkedByteBuffer)
      with Serializable {
    override def apply(context: TaskContext, rows: Iterator[InternalRow]): ChunkedByteBuffer = {
      val chunks = new ChunkedByteBufferOutputStream(ChunkBytes, ByteBuffer.allocate)
      Using.resource(new DataOutputStream(codec.compressedOutputStream(chunks))) { out =>
        val staging = new Array[Byte](ChunkBytes)
        rows.map(_.asInstanceOf[UnsafeRow]).foreach { row =>
          out.writeInt(row.getSizeInBytes)
          row.writeToStream(out, staging)
        }
        out.writeInt(End)
      }
      chunks.toChunkedByteBuffer
    }
  }

  private def read(bytes: ChunkedByteBuffer, fields: Int): Array[InternalRow] =
    Using.resource(new DataInputStream(codec.compressedInputStream(bytes.toInputStream()))) { in =>
      Iterator.continually(in.readInt()).takeWhile(_ != End).map { size =>
        val (row, data) = (new UnsafeRow(fields), new Array[Byte](size))
        in.readFully(data)
        row.pointTo(data, size)
        row
      }.toArray
    }
}
