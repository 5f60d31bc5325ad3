// Casts from string to date and timestamp. Each returns false where Spark's cast fails.
#pragma once

#include "parse/scanner.cuh"
#include "parse/zone_directory.cuh"

namespace FERRO_NAMESPACE::text {

// Takes `[+-]yyyy[-m[-d]]`. Only a date that has its day may be followed by more.
FERRO_INLINE bool take_date(Scanner& in, int most_year_digits, int64_t& days) {
  const bool negative = in.take_sign();
  CivilDate date{in.take_field(4, most_year_digits), 1, 1};
  if (date.year < 0) return false;
  if (negative) date.year = -date.year;
  if (!in.done()) date.month = in.take('-') ? in.take_field(1, 2) : -1;
  if (!in.done()) date.day = in.take('-') ? in.take_field(1, 2) : -1;
  if (date.month < 1 || date.month > 12) return false;
  days = days_from_civil(date);
  return date.day >= 1 && date.day <= days_in_month(date.year, date.month);
}

// Anything may follow a space or a T.
FERRO_NOINLINE bool parse_date(Bytes text, int32_t& result) {
  Scanner in(text, Blanks::Spark);
  int64_t days = 0;
  const bool parsed = take_date(in, 7, days) && (in.done() || in.take(' ') || in.take('T'));
  result = days;
  return parsed && result == days;
}

// Takes all of `[UTC|GMT|UT](+|-)` and then `h`, `hhmm`, `hhmmss`, `h:m` or `h:mm:ss`, where a lone
// letter stands for one or two digits.
FERRO_INLINE bool take_offset(Scanner in, int32_t& offset) {
  if (!in.take_word("UTC") && !in.take_word("GMT")) in.take_word("UT");
  const bool negative = in.take('-');
  if (!negative && !in.take('+')) return false;
  const int64_t length = in.rest().size;
  int32_t hours = in.take_field(1, 6), minutes = 0, seconds = 0;
  const int64_t digits = length - in.rest().size;
  if (digits == 4 || digits == 6) {
    const int32_t packed = digits == 4 && hours >= 0 ? hours * 100 : hours;
    hours = packed / 10'000;
    minutes = packed / 100 % 100;
    seconds = packed % 100;
  } else if (digits > 2) {
    return false;
  } else if (in.take(':')) {
    minutes = in.take_field(in.rest().size == 1 ? 1 : 2, 2);
    if (in.take(':')) seconds = in.take_field(2, 2);
  }
  const int32_t total = hours * 3600 + minutes * 60 + seconds;
  offset = negative ? -total : total;
  return in.done() && hours >= 0 && minutes >= 0 && minutes < 60 && seconds >= 0 && seconds < 60 &&
         total <= 18 * 3600;
}

// What a timestamp string says.
struct WrittenTime {
  bool has_date = false;
  int64_t days = 0;
  int32_t seconds = 0;
  int32_t micros = 0;
  // A zone is either a region or an offset.
  bool has_zone = false;
  const ZoneRules* region = nullptr;
  int32_t offset = 0;
};

// Takes `h[:m[:s[.fraction]]]`. Only a time that has its seconds may be followed by more.
FERRO_INLINE bool take_time(Scanner& in, WrittenTime& time) {
  for (int unit = 3600; unit > 0; unit /= 60) {
    const int32_t field = unit == 3600 || in.take(':') ? in.take_field(1, 2) : -1;
    if (field < 0 || field >= (unit == 3600 ? 24 : 60)) return false;
    time.seconds += field * unit;
    if (in.done()) return true;
  }
  if (in.take('.')) {
    for (int unit = 100'000; is_digit(in.peek()); unit /= 10) time.micros += in.take_digit() * unit;
  }
  return true;
}

FERRO_NOINLINE bool parse_written_time(Bytes text, Bytes directory, WrittenTime& time) {
  Scanner in(text, Blanks::Spark);
  Scanner ahead = in;
  const bool starts_with_hour = ahead.take_field(1, 2) >= 0 && ahead.take(':');
  // A T announces a bare time only as the very first byte, before any trimming.
  time.has_date = !starts_with_hour && !(in.rest().data == text.data && in.take('T'));
  if (time.has_date) {
    if (!take_date(in, 6, time.days)) return false;
    if (in.done()) return true;
    if (!in.take(' ') && !in.take('T')) return false;
  }
  if (!take_time(in, time)) return false;
  if (in.done()) return true;

  const Scanner zone(in.rest(), Blanks::Java);
  time.has_zone = true;
  if (take_offset(zone, time.offset)) return true;
  time.region = find_zone(directory, zone.rest());
  return time.region != nullptr;
}

// A bare time is on the day that its zone has at `now`, in seconds since 1970.
FERRO_NOINLINE bool parse_timestamp(Bytes text, Bytes directory, Zone session, int64_t now,
                                    int64_t& result) {
  WrittenTime time;
  if (!parse_written_time(text, directory, time)) return false;
  const auto offset = [&](int64_t seconds, bool wall_clock) -> int64_t {
    if (time.region != nullptr) return time.region->offset(seconds, wall_clock);
    if (time.has_zone) return time.offset;
    return wall_clock ? seconds - session.to_utc(seconds) : session.offset_at(seconds);
  };
  if (!time.has_date) time.days = floor_div(now + offset(now, false), kSecondsPerDay);
  const int64_t local = time.days * kSecondsPerDay + time.seconds;
  return micros_from_seconds(local - offset(local, true), time.micros, result);
}

// A zone is ignored, but must exist.
FERRO_NOINLINE bool parse_timestamp_ntz(Bytes text, Bytes directory, int64_t& result) {
  WrittenTime time;
  return parse_written_time(text, directory, time) && time.has_date &&
         micros_from_seconds(time.days * kSecondsPerDay + time.seconds, time.micros, result);
}

}  // namespace FERRO_NAMESPACE::text
