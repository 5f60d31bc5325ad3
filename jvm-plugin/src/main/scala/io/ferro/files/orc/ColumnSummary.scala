package io.ferro.files.orc

import java.math.{BigDecimal, BigInteger}
import java.nio.ByteBuffer
import java.util.TimeZone
import java.util.concurrent.TimeUnit

import org.apache.hadoop.hive.common.`type`.HiveDecimal
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable
import org.apache.orc.OrcProto.{ColumnEncoding, ColumnStatistics}
import org.apache.orc.TypeDescription
import org.apache.orc.TypeDescription.Category._
import org.apache.orc.impl.{ColumnStatisticsImpl, SerializationUtils}

/** What a stripe's footer and its statistics say of a column. */
private final case class ColumnSummary(encoding: ColumnEncoding, statistics: ColumnStatistics)

private object ColumnSummary {
  private val LongestClockChange = TimeUnit.HOURS.toMillis(25)

  def root(rows: Long): ColumnSummary = ColumnSummary(
    ColumnEncoding.newBuilder.setKind(ColumnEncoding.Kind.DIRECT).build,
    ColumnStatistics.newBuilder.setNumberOfValues(rows).setHasNull(false).build)

  /** As `orc/write/summary.rs` encodes it. */
  def read(in: ByteBuffer, of: TypeDescription): ColumnSummary = {
    val encoding =
      ColumnEncoding.newBuilder.setKind(ColumnEncoding.Kind.forNumber(in.getLong.toInt))
    Some(in.getLong.toInt).filter(_ > 0).foreach(encoding.setDictionarySize)
    val gathered = ColumnStatisticsImpl.create(of)
    gathered.increment(in.getLong.toInt)
    if (in.getLong != 0) gathered.setNull()
    val Seq(least, greatest, sum) = Seq.fill(3) {
      Some(in.getLong.toInt).filter(_ >= 0).map(size => Array.fill(size)(in.get))
    }
    (least ++ greatest).foreach(include(gathered, of, _))
    val statistics = gathered.serialize()
    if (least.isDefined) setSum(statistics, of, sum)
    ColumnSummary(encoding.build, statistics.build)
  }

  private def include(into: ColumnStatisticsImpl, of: TypeDescription, value: Array[Byte]): Unit =
    of.getCategory match {
      case BYTE | SHORT | INT | LONG => into.updateInteger(long(value), 1)
      case FLOAT | DOUBLE => into.updateDouble(double(value))
      case DECIMAL => into.updateDecimal(new HiveDecimalWritable(decimal(value, of)))
      case DATE => into.updateDate(long(value).toInt)
      case STRING | VARCHAR | CHAR => into.updateString(value, 0, value.length, 1)
      case LIST | MAP => into.updateCollectionLength(long(value))
      case TIMESTAMP =>
        val (millis, zone) = (Math.floorDiv(long(value), 1000L), TimeZone.getDefault)
        // These bounds are of wall clocks. Where one is set back, another instant may have an earlier or a later.
        val offsets = Seq(-1, 0, 1).map(it => zone.getOffset(millis + it * LongestClockChange))
        for (change <- offsets.map(_ - offsets(1)).distinct) into.updateTimestamp(
          SerializationUtils.convertToUtc(zone, millis) + change,
          Math.floorMod(long(value), 1000L).toInt * 1000)
      case _ =>
    }

  /** One that overflows is left out. */
  private def setSum(
      all: ColumnStatistics.Builder,
      of: TypeDescription,
      sum: Option[Array[Byte]]): Unit =
    (of.getCategory, sum) match {
      case (BYTE | SHORT | INT | LONG, None) => all.getIntStatisticsBuilder.clearSum()
      case (BYTE | SHORT | INT | LONG, Some(it)) => all.getIntStatisticsBuilder.setSum(long(it))
      case (DECIMAL, None) => all.getDecimalStatisticsBuilder.clearSum()
      case (DECIMAL, Some(it)) => all.getDecimalStatisticsBuilder.setSum(decimal(it, of).toString)
      case (FLOAT | DOUBLE, Some(it)) => all.getDoubleStatisticsBuilder.setSum(double(it))
      case (BOOLEAN, Some(it)) => all.getBucketStatisticsBuilder.setCount(0, long(it))
      case (STRING | VARCHAR | CHAR, Some(it)) => all.getStringStatisticsBuilder.setSum(long(it))
      case (BINARY, Some(it)) => all.getBinaryStatisticsBuilder.setSum(long(it))
      case (LIST | MAP, Some(it)) => all.getCollectionStatisticsBuilder.setTotalChildren(long(it))
      case _ =>
    }

  private def long(value: Array[Byte]) = new BigInteger(value).longValue
  private def double(value: Array[Byte]) = ByteBuffer.wrap(value).getDouble

  private def decimal(value: Array[Byte], of: TypeDescription) =
    HiveDecimal.create(new BigDecimal(new BigInteger(value), of.getScale))
}
