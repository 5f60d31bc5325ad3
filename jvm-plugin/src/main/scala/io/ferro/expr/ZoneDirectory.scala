package io.ferro.expr

import java.nio.{ByteBuffer, ByteOrder}
import java.nio.charset.StandardCharsets.US_ASCII
import java.time.{Instant, ZoneId, ZoneOffset}
import java.time.zone.{ZoneOffsetTransitionRule, ZoneRules}
import java.time.zone.ZoneOffsetTransitionRule.TimeDefinition

import scala.jdk.CollectionConverters._

/**
 * Every zone that a timestamp string may name, for `kernels/parse/zone_directory.cuh`, which
 * describes the layout. Each table is built on first use.
 */
private[ferro] object ZoneDirectory {
  lazy val withRules: Array[Byte] = directory(allNames, ZoneId.of(_, ZoneId.SHORT_IDS).getRules)

  /** A far smaller table, which only tells whether a zone exists. */
  lazy val namesOnly: Array[Byte] = directory(allNames, _ => ZoneOffset.UTC.getRules)

  lazy val onlyUtc: Array[Byte] = directory(UtcNames, _ => ZoneOffset.UTC.getRules)

  private val UtcNames = Set("Z", "UT", "UTC", "GMT")

  private def allNames =
    UtcNames ++ ZoneId.getAvailableZoneIds.asScala ++ ZoneId.SHORT_IDS.keySet.asScala

  private def directory(known: Set[String], rulesOf: String => ZoneRules): Array[Byte] = {
    val names = known.toVector.sorted
    // Many names are aliases, and share their rules.
    val rules = names.map(rulesOf)
    val distinct = rules.distinct
    val encoded = distinct.map(encode)

    val nameAt = names.scanLeft(4 + 12 * names.size)(_ + _.length)
    val places = encoded.scanLeft(aligned(nameAt.last))(_ + _.length)
    val rulesAt = distinct.zip(places).toMap
    val out = buffer(places.last).putInt(names.size)
    names.indices.foreach { i =>
      out.putInt(nameAt(i)).putInt(names(i).length).putInt(rulesAt(rules(i)))
    }
    names.foreach(name => out.put(name.getBytes(US_ASCII)))
    out.position(places.head)
    encoded.foreach(out.put)
    out.array
  }

  private def encode(rules: ZoneRules): Array[Byte] = {
    val history = rules.getTransitions.asScala
    val yearly = rules.getTransitionRules.asScala
    val out = buffer(aligned(16 + 24 * yearly.size + 16 + 12 * history.size + 4))
    out.putLong(history.lastOption.fold(0L)(_.toEpochSecond)).putLong(yearly.size.toLong)
    yearly.foreach { change =>
      out.putInt(change.getMonth.getValue).putInt(change.getDayOfMonthIndicator)
      out.putInt(Option(change.getDayOfWeek).fold(-1)(_.ordinal)).putInt(secondsInUtc(change))
      out.putInt(change.getOffsetBefore.getTotalSeconds)
      out.putInt(change.getOffsetAfter.getTotalSeconds)
    }
    // The history is a `Zone` table that never starts to repeat.
    out.putLong(history.size.toLong).putLong(Long.MaxValue)
    history.foreach(transition => out.putLong(transition.toEpochSecond))
    out.putInt(rules.getOffset(Instant.MIN).getTotalSeconds)
    history.foreach(transition => out.putInt(transition.getOffsetAfter.getTotalSeconds))
    out.array
  }

  private def secondsInUtc(change: ZoneOffsetTransitionRule): Int = {
    val clock = change.getTimeDefinition match {
      case TimeDefinition.UTC => ZoneOffset.UTC
      case TimeDefinition.STANDARD => change.getStandardOffset
      case TimeDefinition.WALL => change.getOffsetBefore
    }
    val onClock = if (change.isMidnightEndOfDay) 24 * 3600 else change.getLocalTime.toSecondOfDay
    onClock - clock.getTotalSeconds
  }

  private def aligned(size: Int): Int = (size + 7) / 8 * 8

  private def buffer(size: Int): ByteBuffer =
    ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)
}
