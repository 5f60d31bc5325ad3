// Casts to string.
#pragma once

#include "expr/text/float_digits.cuh"
#include "expr/text/writer.cuh"
#include "parse/zone.cuh"

namespace FERRO_NAMESPACE::text {

// `value` is below 10^38. Zero has one digit.
FERRO_NOINLINE int count_digits(uint128_t value) {
  int count = 1;
  for (uint128_t limit = 10; value >= limit; limit *= 10) ++count;
  return count;
}

FERRO_INLINE void put_number(Writer& out, uint64_t value, int least_digits = 1) {
  out.put_digits(value, greater(count_digits(value), least_digits));
}

FERRO_INLINE void put_exponent(Writer& out, int exponent) {
  out.put('E');
  if (exponent < 0) out.put('-');
  put_number(out, greater(exponent, -exponent));
}

// An integer has scale 0. Unless `plain`, a value below 10^-6 gets an exponent, as in Java's
// `BigDecimal.toString`.
FERRO_NOINLINE Bytes format_decimal(int128_t unscaled, int scale, bool plain, TextHeap& heap) {
  const uint128_t magnitude = unscaled < 0 ? -unscaled : unscaled;
  const int count = count_digits(magnitude);
  const int exponent = count - 1 - scale;
  return build(heap, [&](Writer& out) {
    if (unscaled < 0) out.put('-');
    if (plain || exponent >= -6) return out.put_digits(magnitude, greater(count, scale + 1), scale);
    out.put_digits(magnitude, count, count - 1);
    put_exponent(out, exponent);
  });
}

FERRO_NOINLINE Bytes format_word(const char* word, TextHeap& heap) {
  return build(heap, [&](Writer& out) { out.put_word(word); });
}

// Java's layout: always a digit after the point, and an exponent outside 10^-3 to 10^7.
FERRO_NOINLINE void put_float_digits(Writer& out, bool negative, DecimalDigits number) {
  const int count = count_digits(number.digits);
  const int exponent = count - 1 + number.exponent;
  const bool plain = exponent >= -3 && exponent < 7;
  int scale = plain ? -number.exponent : count - 1;
  int width = count;
  for (; scale < 1; ++scale, ++width) number.digits *= 10;
  if (negative) out.put('-');
  out.put_digits(number.digits, greater(width, scale + 1), scale);
  if (!plain) put_exponent(out, exponent);
}

template <class Float>
FERRO_INLINE Bytes format_float(Float value, Digits digits, TextHeap& heap) {
  if (value != value) return format_word("NaN", heap);
  const bool negative = bit_cast<int64_t>(static_cast<double>(value)) < 0;
  if (value - value != 0) return format_word(negative ? "-Infinity" : "Infinity", heap);
  const DecimalDigits number = java_digits(value, digits);
  return build(heap, [&](Writer& out) { put_float_digits(out, negative, number); });
}

FERRO_NOINLINE void put_date(Writer& out, int64_t days) {
  const CivilDate date = civil_from_days(days);
  if (date.year < 0 || date.year > 9999) out.put(date.year < 0 ? '-' : '+');
  put_number(out, greater(date.year, -date.year), 4);
  out.put('-');
  out.put_digits(date.month, 2);
  out.put('-');
  out.put_digits(date.day, 2);
}

// At least two digits, and a fraction without trailing zeros.
FERRO_NOINLINE void put_seconds(Writer& out, uint64_t micros) {
  int scale = 6;
  for (; scale > 0 && micros % 10 == 0; --scale) micros /= 10;
  out.put_digits(micros, greater(count_digits(micros), 2 + scale), scale);
}

FERRO_NOINLINE Bytes format_date(int32_t days, TextHeap& heap) {
  return build(heap, [&](Writer& out) { put_date(out, days); });
}

FERRO_NOINLINE Bytes format_timestamp(int64_t micros, Zone zone, TextHeap& heap) {
  const int64_t seconds = zone.to_local(floor_div(micros, kMicrosPerSecond));
  const int32_t of_day = floor_mod(seconds, kSecondsPerDay);
  return build(heap, [&](Writer& out) {
    put_date(out, floor_div(seconds, kSecondsPerDay));
    out.put(' ');
    out.put_digits(of_day / 3600, 2);
    out.put(':');
    out.put_digits(of_day / 60 % 60, 2);
    out.put(':');
    put_seconds(out, of_day % 60 * kMicrosPerSecond + floor_mod(micros, kMicrosPerSecond));
  });
}

// The number in an interval's text. Fields count from 0: years and months, or days, hours, minutes
// and seconds.
FERRO_NOINLINE Bytes format_year_month(int64_t months, int first, int last, TextHeap& heap) {
  const int64_t magnitude = greater(months, -months);
  return build(heap, [&](Writer& out) {
    if (months < 0) out.put('-');
    put_number(out, first == 0 ? magnitude / 12 : magnitude);
    if (first == last) return;
    out.put('-');
    put_number(out, magnitude % 12);
  });
}

FERRO_NOINLINE Bytes format_day_time(int64_t micros, int first, int last, TextHeap& heap) {
  return build(heap, [&](Writer& out) {
    if (micros < 0) out.put('-');
    uint64_t rest = micros < 0 ? -static_cast<uint64_t>(micros) : micros;
    for (int field = first; field <= last; ++field) {
      if (field > first) out.put(field == 1 ? ' ' : ':');
      if (field == 3) return put_seconds(out, rest);
      const int64_t unit = kMicrosPerSecond * (field == 0   ? kSecondsPerDay
                                               : field == 1 ? 3600
                                                            : 60);
      put_number(out, rest / unit, field == 0 ? 1 : 2);
      rest %= unit;
    }
  });
}

}  // namespace FERRO_NAMESPACE::text
