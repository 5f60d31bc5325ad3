// Functions of dates and timestamps. Results are exact, and the program checks that they fit.
#pragma once

#include "expr/integers.cuh"
#include "expr/zone.cuh"

namespace FERRO_NAMESPACE {

// Microseconds, split so that sums and zone offsets cannot overflow.
struct Time {
  int64_t seconds;
  int64_t micros;

  static FERRO_INLINE Time of(int128_t total) {
    const int64_t seconds = rounded_quotient(total, kMicrosPerSecond, Rounding::Floor);
    return {seconds, static_cast<int64_t>(total - int128_t{seconds} * kMicrosPerSecond)};
  }

  FERRO_INLINE int128_t total() const { return int128_t{seconds} * kMicrosPerSecond + micros; }
  FERRO_INLINE int64_t day() const { return floor_div(seconds, kSecondsPerDay); }
  FERRO_INLINE int64_t micros_of_day() const {
    return floor_mod(seconds, kSecondsPerDay) * kMicrosPerSecond + micros;
  }
};

// Changes an instant's wall-clock time as `ZonedDateTime` does: an overlap keeps the old offset.
template <class Change>
FERRO_INLINE int64_t change_local(const Zone& zone, int64_t utc, Change change) {
  const int32_t offset = zone.offset_at(utc);
  return zone.to_utc(change(utc + offset), offset);
}

FERRO_NOINLINE int128_t add_interval(int64_t start, int32_t months, int32_t days, int64_t micros,
                                     Zone zone) {
  Time time = Time::of(start);
  if (months != 0) {
    time.seconds = change_local(zone, time.seconds, [&](int64_t local) {
      const int64_t day = floor_div(local, kSecondsPerDay);
      return local + (add_months(day, months) - day) * kSecondsPerDay;
    });
  }
  if (days != 0) {
    time.seconds = change_local(zone, time.seconds,
                                [&](int64_t local) { return local + days * kSecondsPerDay; });
  }
  return time.total() + micros;
}

// The whole months between two wall-clock times, as `LocalDateTime.until` counts them.
FERRO_INLINE int64_t months_until(Time start, Time end) {
  int64_t last_day = end.day();
  if (last_day > start.day() && end.micros_of_day() < start.micros_of_day()) {
    --last_day;
  } else if (last_day < start.day() && end.micros_of_day() > start.micros_of_day()) {
    ++last_day;
  }
  const auto rank = [](int64_t day) {
    const CivilDate date = civil_from_days(day);
    return (int64_t{date.year} * 12 + date.month) * 32 + date.day;
  };
  return (rank(last_day) - rank(start.day())) / 32;
}

// Hive's measure: every month has 31 days, and the time of day does not count if both dates are the
// same day of a month, or both the last.
FERRO_INLINE Result months_between(int64_t end, int64_t start, bool rounded, Zone zone) {
  int64_t months = 0, days = 0, seconds = 0;
  bool month_ends = true, midnights_fit = true;
  for (int sign = 1; sign >= -1; sign -= 2) {
    const int64_t time = sign > 0 ? end : start;
    const int64_t day = floor_div(zone.to_local(Time::of(time).seconds), kSecondsPerDay);
    const CivilDate date = civil_from_days(day);
    int64_t midnight;
    midnights_fit &= micros_from_seconds(zone.start_of_day(day), 0, midnight);
    month_ends &= date.day == days_in_month(date.year, date.month);
    months += sign * (date.year * 12 + date.month);
    days += sign * date.day;
    if (midnights_fit) seconds += sign * ((time - midnight) / kMicrosPerSecond);
  }
  if (days == 0 || month_ends) return static_cast<double>(months);
  if (!midnights_fit) return Result::failure();
  const double exact = months + (days * kSecondsPerDay + seconds) / (31.0 * kSecondsPerDay);
  return rounded ? floor(exact * 1e8 + 0.5) / 1e8 : exact;
}

FERRO_INLINE int64_t date_part(DateOpcode part, int64_t days) {
  // A week belongs to the year of its Thursday.
  const bool of_week = part == DateOpcode::Week || part == DateOpcode::YearOfWeek;
  if (of_week) days += 3 - weekday_of(days);
  const CivilDate date = civil_from_days(days);
  switch (part) {
    case DateOpcode::Year:
    case DateOpcode::YearOfWeek:
      return date.year;
    case DateOpcode::Quarter:
      return (date.month + 2) / 3;
    case DateOpcode::Month:
      return date.month;
    case DateOpcode::Day:
      return date.day;
    case DateOpcode::DayOfYear:
      return day_of_year(days);
    case DateOpcode::Week:
      return (day_of_year(days) + 6) / 7;
    case DateOpcode::StartOfYear:
      return days_from_civil({date.year, 1, 1});
    case DateOpcode::StartOfQuarter:
      return days_from_civil({date.year, date.month - (date.month - 1) % 3, 1});
    case DateOpcode::StartOfMonth:
      return days - date.day + 1;
    default:
      return days - date.day + days_in_month(date.year, date.month);
  }
}

FERRO_INLINE Result make_date(CivilDate date) {
  constexpr int32_t kLastYear = 999'999'999;
  const bool exists = date.year >= -kLastYear && date.year <= kLastYear && date.month >= 1 &&
                      date.month <= 12 && date.day >= 1 &&
                      date.day <= days_in_month(date.year, date.month);
  return exists ? days_from_civil(date) : Result::failure();
}

// The 60th second is the next minute's first.
FERRO_NOINLINE Result make_timestamp(const Call& call, Zone zone) {
  const Result day = make_date({call[0].int32(), call[1].int32(), call[2].int32()});
  const Time within_minute = Time::of(call[5].integer);
  const uint32_t hour = call[3].int32(), minute = call[4].int32(), second = within_minute.seconds;
  if (day.outcome != Outcome::Valid || hour > 23 || minute > 59 ||
      second > (within_minute.micros == 0 ? 60 : 59)) {
    return Result::failure();
  }
  const int64_t local = day.value.int64() * kSecondsPerDay + hour * 3600 + minute * 60 + second;
  if (local >= days_from_civil({1'000'000'000, 1, 1}) * kSecondsPerDay) return Result::failure();
  return Time{zone.to_utc(local), within_minute.micros}.total();
}

// Spark fails as soon as a term or a partial sum overflows.
FERRO_NOINLINE Result make_day_time(const Call& call) {
  int128_t total = call[3].integer;
  for (int i = 0; i < 3; ++i) {
    const int128_t term = call[i].integer * kMicrosPerSecond *
                          (i == 0   ? kSecondsPerDay
                           : i == 1 ? 3600
                                    : 60);
    total += term;
    if (term != static_cast<int64_t>(term) || total != static_cast<int64_t>(total)) {
      return Result::failure();
    }
  }
  return total;
}

FERRO_INLINE Result make_year_month(int64_t years, int64_t months) {
  return years * 12 == static_cast<int32_t>(years * 12) ? years * 12 + months : Result::failure();
}

FERRO_NOINLINE Result call_datetime(Opcode opcode, const Call& call) {
  // Where there is a zone, it comes last.
  const auto zone = [&] { return Zone(call[call.count - 1].bytes); };
  switch (opcode) {
    case Opcode::DatePart:
      return date_part(static_cast<DateOpcode>(call.parameter), call[0].int64());
    case Opcode::MakeDate:
      return make_date({call[0].int32(), call[1].int32(), call[2].int32()});
    case Opcode::AddMonths:
      return add_months(call[0].int64(), call[1].int64());
    case Opcode::ToLocal: {
      const Time time = Time::of(call[0].integer);
      return Time{zone().to_local(time.seconds), time.micros}.total();
    }
    case Opcode::ToUtc: {
      const Time time = Time::of(call[0].integer);
      return Time{zone().to_utc(time.seconds), time.micros}.total();
    }
    case Opcode::StartOfDay:
      return Time{zone().start_of_day(call[0].int64()), 0}.total();
    case Opcode::AddInterval:
      return add_interval(call[0].int64(), call[1].int32(), call[2].int32(), call[3].int64(),
                          zone());
    case Opcode::AddDayTime: {
      const int64_t micros = call[1].int64();
      return add_interval(call[0].int64(), 0, micros / kMicrosPerDay, micros % kMicrosPerDay,
                          zone());
    }
    case Opcode::TruncateTime: {
      const int64_t unit = call[1].int64() / kMicrosPerSecond;
      const auto truncate = [&](int64_t local) { return local - floor_mod(local, unit); };
      return Time{change_local(zone(), Time::of(call[0].integer).seconds, truncate), 0}.total();
    }
    case Opcode::MakeTimestamp:
      return make_timestamp(call, zone());
    case Opcode::MakeDayTime:
      return make_day_time(call);
    case Opcode::MakeYearMonth:
      return make_year_month(call[0].int64(), call[1].int64());
    case Opcode::MonthsUntil:
      return months_until(Time::of(call[0].integer), Time::of(call[1].integer));
    default:
      return months_between(call[0].int64(), call[1].int64(), call[2].int32(), zone());
  }
}

}  // namespace FERRO_NAMESPACE
