// Reads a time by a pattern. Fields that the text lacks are those of 1970-01-01 00:00.
#pragma once

#include "parse/time_fields.cuh"
#include "parse/zone.cuh"

namespace FERRO_NAMESPACE::times {

FERRO_INLINE bool is_between(int32_t value, int32_t low, int32_t high) {
  return value >= low && value <= high;
}

FERRO_INLINE bool resolve_date(const Fields& fields, int64_t& days) {
  const int32_t year = fields.get(Field::Year, 1970);
  if (!is_between(year, -999'999'999, 999'999'999)) return false;
  if (fields.has(Field::DayOfYear)) {
    const int32_t day = fields.get(Field::DayOfYear);
    if (!is_between(day, 1, 365 + is_leap_year(year))) return false;
    days = days_from_civil({year, 1, 1}) + day - 1;
    const CivilDate date = civil_from_days(days);
    return fields.get(Field::Month, date.month) == date.month &&
           fields.get(Field::Day, date.day) == date.day;
  }
  const CivilDate date{year, fields.get(Field::Month, 1), fields.get(Field::Day, 1)};
  if (!is_between(date.month, 1, 12)) return false;
  days = days_from_civil(date);
  return is_between(date.day, 1, days_in_month(year, date.month));
}

// A pattern has at most one kind of hour.
FERRO_INLINE bool resolve_time(const Fields& fields, int32_t& second_of_day) {
  const int32_t minute = fields.get(Field::Minute), second = fields.get(Field::Second);
  if (!is_between(fields.get(Field::Hour), 0, 23) ||
      !is_between(fields.get(Field::ClockHour, 24), 1, 24) ||
      !is_between(fields.get(Field::HourOfHalf), 0, 11) ||
      !is_between(fields.get(Field::ClockHourOfHalf, 12), 1, 12) || !is_between(minute, 0, 59) ||
      !is_between(second, 0, 59)) {
    return false;
  }
  int32_t hour = 12 * fields.get(Field::Half) + fields.get(Field::HourOfHalf) +
                 fields.get(Field::ClockHourOfHalf) % 12;
  if (fields.has(Field::Hour) || fields.has(Field::ClockHour)) {
    hour = fields.get(Field::Hour) + fields.get(Field::ClockHour) % 24;
    // Java compares the hour with AM or PM only if no field is missing above a smaller one.
    const bool is_whole = fields.has(Field::Minute) >= fields.has(Field::Second) &&
                          fields.has(Field::Second) >= fields.has(Field::Nanosecond);
    if (is_whole && fields.get(Field::Half, hour / 12) != hour / 12) return false;
  }
  second_of_day = hour * 3600 + minute * 60 + second;
  return true;
}

// Gives microseconds since 1970, which may be too many for a timestamp. An offset in the text takes
// the place of `zone`.
FERRO_NOINLINE bool parse(Bytes text, Pattern pattern, Zone zone, int128_t& micros) {
  Fields fields;
  int64_t days = 0;
  int32_t second_of_day = 0;
  if (!match(text, pattern, fields) || !resolve_date(fields, days) ||
      !resolve_time(fields, second_of_day) ||
      !is_between(fields.get(Field::Offset), -18 * 3600, 18 * 3600)) {
    return false;
  }
  const int64_t local = days * kSecondsPerDay + second_of_day;
  const int64_t utc =
      fields.has(Field::Offset) ? local - fields.get(Field::Offset) : zone.to_utc(local);
  micros = int128_t{utc} * kMicrosPerSecond + fields.get(Field::Nanosecond) / 1000;
  return true;
}

}  // namespace FERRO_NAMESPACE::times
