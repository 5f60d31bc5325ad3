package io.ferro.files.orc

import java.io.ByteArrayOutputStream
import java.nio.{ByteBuffer, ByteOrder}
import java.util.TimeZone

import scala.collection.mutable

import org.apache.hadoop.conf.Configuration
import org.apache.hadoop.fs.Path
import org.apache.orc.{CompressionKind, OrcFile, OrcProto, TypeDescription}
import org.apache.orc.OrcProto.Stream.Kind
import org.apache.orc.impl.ReaderImpl.StripeInformationImpl
import org.apache.orc.mapred.OrcOutputFormat
import org.apache.spark.sql.execution.datasources.orc.OrcUtils
import org.apache.spark.sql.execution.ferro.files.SinkFile

/**
 * A file whose streams come from native code, in the parts that `orc/write/mod.rs` describes. This adds each
 * stripe's index and footer, and the library that Spark writes with adds the file's.
 */
private final class OrcStripes(
    override val path: String,
    schema: TypeDescription,
    conf: Configuration)
    extends SinkFile {
  import OrcStripes._

  private val options =
    OrcOutputFormat.buildOptions(conf).setSchema(schema).enforceBufferSize().rowIndexStride(Stride)
  private val writer = OrcFile.createWriter(new Path(path), options)
  private val sizes = mutable.LinkedHashMap.empty[(Int, Kind), Long]
  private val pieces = mutable.ArrayBuffer.empty[ByteBuffer]
  private val columns = mutable.ArrayBuffer.empty[ColumnSummary]
  private var written = 0L

  OrcUtils.addSparkVersionMetadata(writer)

  override def rows: Long = written

  override def add(message: Array[Byte]): Unit = {
    val part = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN)
    Part(part.getLong.toInt) match {
      case Part.Bytes =>
        val stream = (part.getLong.toInt, Kind.forNumber(part.getLong.toInt))
        sizes(stream) = sizes.getOrElse(stream, 0L) + part.remaining
        pieces += part
      case Part.Column =>
        columns += ColumnSummary.read(part, schema.findSubtype(columns.length + 1))
      case _ =>
        append(part.getLong)
        sizes.clear()
        pieces.clear()
        columns.clear()
    }
  }

  override def close(): Unit = writer.close()

  private def append(rows: Long): Unit = {
    val all = ColumnSummary.root(rows) +: columns
    val indexes = all.map { column =>
      val entry = OrcProto.RowIndexEntry.newBuilder.setStatistics(column.statistics)
      for (_ <- 0 until MostPositions) entry.addPositions(0)
      inBlocks(OrcProto.RowIndex.newBuilder.addEntry(entry).build.toByteArray)
    }
    val footer = OrcProto.StripeFooter.newBuilder.setWriterTimezone(TimeZone.getDefault.getID)
    val indexSizes = indexes.zipWithIndex.map { case (it, id) =>
      (id, Kind.ROW_INDEX) -> it.remaining.toLong
    }
    for (((id, kind), size) <- indexSizes ++ sizes)
      footer.addStreams(OrcProto.Stream.newBuilder.setColumn(id).setKind(kind).setLength(size))
    all.foreach(column => footer.addColumns(column.encoding))

    val areas = Seq(indexes, pieces, Seq(inBlocks(footer.build.toByteArray)))
    val Seq(indexBytes, dataBytes, footerBytes) = areas.map(_.map(_.remaining.toLong).sum)
    val place = OrcProto.StripeInformation.newBuilder.setNumberOfRows(rows)
    place.setIndexLength(indexBytes).setDataLength(dataBytes).setFooterLength(footerBytes)
    val stripe = ByteBuffer.allocate(Math.toIntExact(indexBytes + dataBytes + footerBytes))
    areas.flatten.foreach(stripe.put)
    val statistics = OrcProto.StripeStatistics.newBuilder
    all.foreach(column => statistics.addColStats(column.statistics))
    val information = new StripeInformationImpl(place.build, 0, 0, null)
    writer.appendStripe(stripe.array, 0, stripe.capacity, information, statistics.build)
    written += rows
  }

  /** In a compressed file, as blocks that say they are not. */
  private def inBlocks(bytes: Array[Byte]): ByteBuffer = {
    val out = new ByteArrayOutputStream
    for (block <- bytes.grouped(options.getBufferSize)) {
      if (options.getCompress != CompressionKind.NONE)
        Seq(0, 8, 16).foreach(shift => out.write((2 * block.length + 1) >> shift))
      out.write(block)
    }
    ByteBuffer.wrap(out.toByteArray)
  }
}

private object OrcStripes {
  private object Part extends Enumeration {
    val Bytes, Column, End = Value
  }

  /** A stripe is one row group, which a reader may skip. All its positions are its streams' starts. */
  private val Stride = 1 << 30
  private val MostPositions = 10
}
