package io.ferro.wire

import java.util.{Calendar, GregorianCalendar, TimeZone}

import io.ferro.wire.Message.{fromString, struct}

object JvmZone {

  /** This JVM's default time zone, as `native/plan/src/orc.rs` describes it. */
  def message: Message = {
    val (zone, epoch) = (TimeZone.getDefault, new GregorianCalendar(2015, Calendar.JANUARY, 1))
    val alike =
      TimeZone.getAvailableIDs(zone.getRawOffset).filter(TimeZone.getTimeZone(_).hasSameRules(zone))
    struct(
      "names" -> (zone.getID +: alike.toSeq).map(fromString),
      "epoch" -> epoch.getTimeInMillis / 1000)
  }
}
