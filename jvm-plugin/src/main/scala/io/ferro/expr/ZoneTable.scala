package io.ferro.expr

import java.nio.{ByteBuffer, ByteOrder}
import java.time.{Instant, LocalDate, ZoneId, ZoneOffset}
import java.time.zone.ZoneRules

import scala.collection.concurrent.TrieMap
import scala.jdk.CollectionConverters._

import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression
import org.apache.spark.sql.types.{DataType, TimestampNTZType}

/** A time zone as the constant that `kernels/parse/zone.cuh` reads. */
object ZoneTable {
  private val cache = TrieMap.empty[ZoneId, Array[Byte]]

  def bytes(zone: ZoneId): Array[Byte] = cache.getOrElseUpdate(zone, encode(zone.getRules))

  def of(zone: ZoneId): Node = Node.bytes(bytes(zone))

  /** The zone in which `e` reads a timestamp of this type. */
  def of(e: TimeZoneAwareExpression, timestamp: DataType): Node =
    of(if (timestamp == TimestampNTZType) ZoneOffset.UTC else e.zoneId)

  /** After its listed transitions a zone follows yearly rules, which repeat with the calendar. */
  private def encode(rules: ZoneRules): Array[Byte] = {
    val listed = rules.getTransitions.asScala.toSeq
    val lastYear = listed.lastOption.fold(1970)(_.getDateTimeAfter.getYear)
    val repeatsFrom = LocalDate.of(lastYear + 2, 1, 1).atStartOfDay(ZoneOffset.UTC).toEpochSecond
    val yearly = for {
      year <- lastYear to lastYear + 403
      transition <- rules.getTransitionRules.asScala.map(_.createTransition(year))
      if listed.lastOption.forall(_.compareTo(transition) < 0)
    } yield transition
    val transitions = listed ++ yearly

    val table = ByteBuffer.allocate(20 + 12 * transitions.size).order(ByteOrder.LITTLE_ENDIAN)
    table.putLong(transitions.size.toLong).putLong(repeatsFrom)
    transitions.foreach(transition => table.putLong(transition.toEpochSecond))
    table.putInt(rules.getOffset(Instant.MIN).getTotalSeconds)
    transitions.foreach(transition => table.putInt(transition.getOffsetAfter.getTotalSeconds))
    table.array
  }
}
