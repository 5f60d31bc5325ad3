// Functions of dates and timestamps. Results are exact, and the program checks that they fit.
#pragma once

#include "expr/integers.cuh"
#include "expr/primitive.cuh"
#include "parse/zone.cuh"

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
FERRO_PRIMITIVE(MonthsUntil, int128_t from, int128_t to) {
  const Time start = Time::of(from), end = Time::of(to);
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
FERRO_PRIMITIVE(MonthsBetween, int64_t end, int64_t start, bool rounded, Zone zone) {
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

// A week belongs to the year of its Thursday.
FERRO_INLINE int64_t thursday_of(int64_t days) { return days + 3 - weekday_of(days); }

FERRO_PRIMITIVE(Year, int64_t days) { return civil_from_days(days).year; }
FERRO_PRIMITIVE(Quarter, int64_t days) { return (civil_from_days(days).month + 2) / 3; }
FERRO_PRIMITIVE(Month, int64_t days) { return civil_from_days(days).month; }
FERRO_PRIMITIVE(Day, int64_t days) { return civil_from_days(days).day; }
FERRO_PRIMITIVE(DayOfYear, int64_t days) { return day_of_year(days); }
FERRO_PRIMITIVE(Week, int64_t days) { return (day_of_year(thursday_of(days)) + 6) / 7; }
FERRO_PRIMITIVE(YearOfWeek, int64_t days) { return civil_from_days(thursday_of(days)).year; }
FERRO_PRIMITIVE(StartOfMonth, int64_t days) { return days - civil_from_days(days).day + 1; }

FERRO_PRIMITIVE(StartOfYear, int64_t days) {
  return days_from_civil({civil_from_days(days).year, 1, 1});
}

FERRO_PRIMITIVE(StartOfQuarter, int64_t days) {
  const CivilDate date = civil_from_days(days);
  return days_from_civil({date.year, date.month - (date.month - 1) % 3, 1});
}

FERRO_PRIMITIVE(EndOfMonth, int64_t days) {
  const CivilDate date = civil_from_days(days);
  return days - date.day + days_in_month(date.year, date.month);
}

FERRO_INLINE Result make_date(CivilDate date) {
  constexpr int32_t kLastYear = 999'999'999;
  const bool exists = date.year >= -kLastYear && date.year <= kLastYear && date.month >= 1 &&
                      date.month <= 12 && date.day >= 1 &&
                      date.day <= days_in_month(date.year, date.month);
  return exists ? days_from_civil(date) : Result::failure();
}

// The 60th second is the next minute's first.
FERRO_PRIMITIVE(MakeTimestamp, int32_t year, int32_t month, int32_t day_of_month, uint32_t hour,
                uint32_t minute, int128_t micros, Zone zone) {
  const Result day = make_date({year, month, day_of_month});
  const Time within_minute = Time::of(micros);
  const uint32_t second = within_minute.seconds;
  if (day.outcome != Outcome::Valid || hour > 23 || minute > 59 ||
      second > (within_minute.micros == 0 ? 60 : 59)) {
    return Result::failure();
  }
  const int64_t local = day.value.int64() * kSecondsPerDay + hour * 3600 + minute * 60 + second;
  if (local >= days_from_civil({1'000'000'000, 1, 1}) * kSecondsPerDay) return Result::failure();
  return Time{zone.to_utc(local), within_minute.micros}.total();
}

// Spark fails as soon as a term or a partial sum overflows.
FERRO_PRIMITIVE(MakeDayTime, int128_t days, int128_t hours, int128_t minutes, int128_t total) {
  const int128_t parts[] = {days * kSecondsPerDay, hours * 3600, minutes * 60};
  for (const int128_t seconds : parts) {
    const int128_t term = seconds * kMicrosPerSecond;
    total += term;
    if (term != static_cast<int64_t>(term) || total != static_cast<int64_t>(total)) {
      return Result::failure();
    }
  }
  return total;
}

FERRO_PRIMITIVE(MakeYearMonth, int64_t years, int64_t months) {
  return years * 12 == static_cast<int32_t>(years * 12) ? years * 12 + months : Result::failure();
}

FERRO_PRIMITIVE(MakeDate, int32_t year, int32_t month, int32_t day) {
  return make_date({year, month, day});
}

FERRO_PRIMITIVE(AddMonths, int64_t days, int64_t months) { return add_months(days, months); }

FERRO_PRIMITIVE(ToLocal, int128_t instant, Zone zone) {
  const Time time = Time::of(instant);
  return Time{zone.to_local(time.seconds), time.micros}.total();
}

FERRO_PRIMITIVE(ToUtc, int128_t wall_clock, Zone zone) {
  const Time time = Time::of(wall_clock);
  return Time{zone.to_utc(time.seconds), time.micros}.total();
}

FERRO_PRIMITIVE(StartOfDay, int64_t days, Zone zone) {
  return Time{zone.start_of_day(days), 0}.total();
}

FERRO_PRIMITIVE(AddInterval, int64_t start, int32_t months, int32_t days, int64_t micros,
                Zone zone) {
  return add_interval(start, months, days, micros, zone);
}

FERRO_PRIMITIVE(AddDayTime, int64_t start, int64_t micros, Zone zone) {
  return add_interval(start, 0, micros / kMicrosPerDay, micros % kMicrosPerDay, zone);
}

FERRO_PRIMITIVE(TruncateTime, int128_t instant, int64_t unit, Zone zone) {
  const auto truncate = [&](int64_t local) {
    return local - floor_mod(local, unit / kMicrosPerSecond);
  };
  return Time{change_local(zone, Time::of(instant).seconds, truncate), 0}.total();
}

}  // namespace FERRO_NAMESPACE
