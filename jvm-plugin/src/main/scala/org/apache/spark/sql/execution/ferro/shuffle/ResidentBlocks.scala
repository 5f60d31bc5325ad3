package org.apache.spark.sql.execution.ferro.shuffle

import java.io.{IOException, InputStream}
import java.nio.ByteBuffer
import java.util.concurrent.{CompletableFuture, CompletionException}

import scala.util.Using

import io.netty.buffer.{ByteBufOutputStream, PooledByteBufAllocator}
import org.apache.spark.SparkEnv
import org.apache.spark.network.buffer.{ManagedBuffer, NettyManagedBuffer}
import org.apache.spark.storage.BlockId
import org.apache.spark.util.ThreadUtils

import io.ferro.jni.Resident

/**
 * One of so many equal parts of each block of a map output. A reader asks for large blocks a share at a
 * time, so neither side ever holds a whole one. Spark's requests have no room to say which, so that
 * goes in the upper bits of the map's id, which is a task's number.
 */
private[ferro] final case class Share(mapId: Long, index: Int, count: Int) {
  def asMapId: Long = mapId | index.toLong << Share.IndexShift | (count - 1L) << Share.CountShift
}

private[ferro] object Share {
  private val IndexShift = 39
  private val CountShift = 51
  private val Most = 1 << (CountShift - IndexShift)

  /** A third of what a reader has in flight by default. */
  private val Bytes = 16L << 20

  def countFor(bytes: Long): Int = (bytes / Bytes + 1).min(Most.toLong).toInt

  def fromMapId(id: Long): Share =
    Share(
      id & ((1L << IndexShift) - 1),
      (id >> IndexShift).toInt & (Most - 1),
      (id >> CountShift).toInt + 1)
}

/** Serves map output that is on the device to other executors. */
private[ferro] object ResidentBlocks {

  /** Spark has one thread for all of a peer's requests, which would leave the other cores idle. */
  private lazy val packers =
    ThreadUtils.newDaemonCachedThreadPool("ferro-blocks", Runtime.getRuntime.availableProcessors)

  /** The bytes that a shuffle file would hold, compressed and encrypted as configured, outside the heap. */
  def apply(block: BlockId, shuffle: Int, share: Share, start: Int, end: Int): ManagedBuffer = {
    def pack(): ManagedBuffer = {
      val bytes = PooledByteBufAllocator.DEFAULT.directBuffer()
      try {
        val stream =
          SparkEnv.get.serializerManager.wrapStream(block, new ByteBufOutputStream(bytes))
        Using.resource(new BatchOutput(stream)) { out =>
          val sink: Resident.Sink = { batch =>
            bytes.ensureWritable(batch.remaining)
            out.take(batch)
          }
          if (!Resident.pack(shuffle, share.mapId, start, end, share.index, share.count, sink))
            throw new IOException(s"This executor no longer has $block")
        }
        new NettyManagedBuffer(bytes)
      } catch {
        case failure: Throwable =>
          bytes.release()
          throw failure
      }
    }
    new Coming(CompletableFuture.supplyAsync(() => pack(), packers))
  }

  /** Spark tells the reader of an error in `size`. It releases what it has sent, or now never will. */
  private final class Coming(bytes: CompletableFuture[ManagedBuffer]) extends ManagedBuffer {
    private def buffer =
      try bytes.join()
      catch { case failed: CompletionException => throw new IOException(failed.getCause) }

    override def size: Long = buffer.size
    override def nioByteBuffer: ByteBuffer = buffer.nioByteBuffer
    override def createInputStream: InputStream = buffer.createInputStream
    override def convertToNetty: AnyRef = buffer.convertToNetty
    def convertToNettyForSsl: AnyRef = convertToNetty
    override def retain: ManagedBuffer = { buffer.retain(); this }
    override def release: ManagedBuffer = { bytes.thenAccept(_.release()); this }
  }
}
