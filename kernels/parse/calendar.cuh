// The proleptic Gregorian calendar, as in java.time. Days count from 1970-01-01.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

constexpr int64_t kMicrosPerSecond = 1'000'000;
constexpr int64_t kSecondsPerDay = 86'400;
constexpr int64_t kMicrosPerDay = kSecondsPerDay * kMicrosPerSecond;
// The calendar repeats every 400 years, weekdays included.
constexpr int64_t kDaysPerEra = 146'097;

// `divisor` must be positive.
FERRO_INLINE int64_t floor_div(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0);
}

FERRO_INLINE int64_t floor_mod(int64_t value, int64_t divisor) {
  return value - floor_div(value, divisor) * divisor;
}

// `month` and `day` count from 1. There is a year 0.
struct CivilDate {
  int32_t year;
  int32_t month;
  int32_t day;
};

FERRO_INLINE bool is_leap_year(int32_t year) {
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

FERRO_INLINE int32_t days_in_month(int32_t year, int32_t month) {
  return month == 2 ? 28 + is_leap_year(year) : 30 + (month + month / 8) % 2;
}

// Both conversions start years in March, which puts the leap day last and makes every five months
// 153 days long.
constexpr int64_t kDaysFromMarchOfYearZero = 719'468;

FERRO_INLINE int64_t days_from_civil(CivilDate date) {
  const int64_t year = int64_t{date.year} - (date.month <= 2);
  const int32_t month = (date.month + 9) % 12;
  const int64_t leap_days = floor_div(year, 4) - floor_div(year, 100) + floor_div(year, 400);
  return year * 365 + leap_days + (153 * month + 2) / 5 + date.day - 1 - kDaysFromMarchOfYearZero;
}

FERRO_INLINE CivilDate civil_from_days(int64_t days) {
  days += kDaysFromMarchOfYearZero;
  const int32_t era = floor_div(days, kDaysPerEra);
  int32_t day = days - era * kDaysPerEra;
  const int32_t century = lesser(day / 36'524, 3);
  day -= century * 36'524;
  const int32_t olympiad = day / 1'461;
  day -= olympiad * 1'461;
  const int32_t year = lesser(day / 365, 3);
  day -= year * 365;
  const int32_t month = (5 * day + 2) / 153;
  return {era * 400 + century * 100 + olympiad * 4 + year + (month >= 10), (month + 2) % 12 + 1,
          day - (153 * month + 2) / 5 + 1};
}

// Monday is 0.
FERRO_INLINE int32_t weekday_of(int64_t days) { return floor_mod(days + 3, 7); }

// January 1st is 1.
FERRO_INLINE int32_t day_of_year(int64_t days) {
  return days - days_from_civil({civil_from_days(days).year, 1, 1}) + 1;
}

// A day that the new month lacks becomes its last.
FERRO_INLINE int64_t add_months(int64_t days, int64_t months) {
  const CivilDate from = civil_from_days(days);
  const int64_t total = int64_t{from.year} * 12 + from.month - 1 + months;
  const int32_t year = floor_div(total, 12);
  const int32_t month = floor_mod(total, 12) + 1;
  return days_from_civil({year, month, lesser(from.day, days_in_month(year, month))});
}

// Returns false if the time does not fit a timestamp. `micros` is below one second.
FERRO_INLINE bool micros_from_seconds(int64_t seconds, int64_t micros, int64_t& result) {
  const int128_t exact = int128_t{seconds} * kMicrosPerSecond + micros;
  result = exact;
  return result == exact;
}

}  // namespace FERRO_NAMESPACE
