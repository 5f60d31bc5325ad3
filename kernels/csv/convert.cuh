// From a field's text to its value, as Spark's `UnivocityParser` converts it.
#pragma once

#include "common/values.cuh"
#include "csv/csv.h"
#include "parse/floats.cuh"
#include "parse/patterned_times.cuh"
#include "parse/times.cuh"

namespace FERRO_NAMESPACE::csv {

using text::Blanks;
using text::is_ascii;
using text::is_valid_utf8;
using text::Scanner;

// A line's verdict is the greatest of its fields'.
enum class Verdict : uint8_t { Sound, Malformed, Odd };

FERRO_INLINE Verdict sound_if(bool sound) { return sound ? Verdict::Sound : Verdict::Malformed; }

FERRO_INLINE Verdict read_boolean(Bytes text, int128_t& value) {
  Scanner in(text, Blanks::None);
  value = in.take_word("true", true);
  return sound_if((value || in.take_word("false", true)) && in.done());
}

FERRO_INLINE Verdict read_integer(Bytes text, int bits, int128_t& value) {
  Scanner in(text, Blanks::None);
  const bool negative = in.take_sign();
  if (in.done()) return Verdict::Malformed;
  uint64_t magnitude = 0;
  for (int digit; (digit = in.take_digit()) >= 0;) {
    if (magnitude > INT64_MAX / 10) return Verdict::Malformed;
    magnitude = magnitude * 10 + digit;
  }
  value = negative ? -int128_t{magnitude} : magnitude;
  return sound_if(in.done() && magnitude <= (uint64_t{1} << (bits - 1)) - !negative);
}

// Rounds half up. Spark drops all commas first.
FERRO_NOINLINE Verdict read_decimal(Bytes text, int precision, int scale, int128_t& value) {
  Scanner in(text, Blanks::None);
  if (in.peek() == ',') return Verdict::Odd;
  const bool negative = in.take_sign();
  uint128_t magnitude = 0;
  // Digits before the point count from the first that is not zero.
  int32_t whole_digits = 0, fraction_digits = 0;
  bool has_digit = false, has_point = false, rounds_up = false;
  while (!in.done()) {
    if (in.take(',')) continue;
    if (!has_point && (has_point = in.take('.'))) continue;
    const int digit = in.take_digit();
    if (digit < 0) return in.take_letter('e') ? Verdict::Odd : Verdict::Malformed;
    has_digit = true;
    if (has_point && fraction_digits++ >= scale) {
      rounds_up |= fraction_digits == scale + 1 && digit >= 5;
    } else {
      whole_digits += !has_point && (whole_digits > 0 || digit > 0);
      magnitude = magnitude * 10 + digit;
    }
  }
  if (!has_digit || whole_digits > precision - scale) return Verdict::Malformed;
  for (; fraction_digits < scale; ++fraction_digits) magnitude *= 10;
  value = negative ? -(magnitude + rounds_up) : magnitude + rounds_up;
  if (!rounds_up) return Verdict::Sound;
  uint128_t limit = 1;
  for (int i = 0; i < precision; ++i) limit *= 10;
  return sound_if(magnitude + 1 < limit);
}

template <class Float>
FERRO_INLINE Verdict read_float(Bytes text, const Dialect& dialect, Float& value) {
  if (equal_bytes(text, dialect.nan)) return value = NAN, Verdict::Sound;
  if (equal_bytes(text, dialect.negative_infinity)) return value = -INFINITY, Verdict::Sound;
  if (equal_bytes(text, dialect.positive_infinity)) return value = INFINITY, Verdict::Sound;
  // A cast knows more words than Java does.
  Scanner in(text, Blanks::Java);
  in.take_sign();
  const bool is_java = in.peek() < 'A' || in.take_word("NaN") || in.take_word("Infinity");
  return sound_if(is_java && text::parse_float(text, value));
}

// Spark tries harder on text that a cast rejects, but only digits can make a time of it.
FERRO_NOINLINE Verdict cast_time(Bytes text, const WantedField& field, const Dialect& dialect,
                                 int128_t& value) {
  bool has_digit = false, has_g = false;
  for (int64_t at = 0; at < text.size; ++at) {
    has_digit |= text::is_digit(text.data[at]);
    has_g |= text.data[at] == 'G';
  }
  if (!has_digit) return Verdict::Malformed;
  // Spark may first cut "GMT" out.
  if (has_g) return Verdict::Odd;
  if (field.kind == FieldType::Date) {
    int32_t days = 0;
    const bool parsed = text::parse_date(text, days);
    value = days;
    return sound_if(parsed);
  }
  text::WrittenTime time;
  const bool parsed = text::parse_written_time(text, dialect.utc_names, time);
  // The zone may be one that Spark knows.
  if (!parsed) return time.has_zone ? Verdict::Odd : Verdict::Malformed;
  if (!time.has_date || (time.has_zone && field.kind == FieldType::TimestampNtz)) {
    return Verdict::Odd;
  }
  const int64_t local = time.days * kSecondsPerDay + time.seconds;
  const int64_t utc = time.has_zone ? local - time.offset : Zone(field.time.zone).to_utc(local);
  value = int128_t{utc} * kMicrosPerSecond + time.micros;
  return Verdict::Sound;
}

FERRO_NOINLINE Verdict read_time(Bytes text, const WantedField& field, const Dialect& dialect,
                                 int128_t& value) {
  const TimeSyntax& syntax = field.time;
  Verdict verdict = Verdict::Malformed;
  if (syntax.has_pattern) {
    verdict =
        sound_if(times::parse(text, times::Pattern(syntax.pattern), Zone(syntax.zone), value));
    if (verdict == Verdict::Malformed && syntax.may_raise) return Verdict::Odd;
  }
  const bool is_matched = verdict == Verdict::Sound;
  if (!is_matched && syntax.tries_cast) verdict = cast_time(text, field, dialect, value);
  if (verdict != Verdict::Sound) return syntax.may_raise ? Verdict::Odd : verdict;
  // Spark can say what becomes of times near the ends of their type.
  constexpr int64_t kFar = INT64_MAX - kMicrosPerDay;
  if (value < -kFar || value > kFar) return Verdict::Odd;
  if (is_matched && field.kind == FieldType::Date) value = floor_div(value, kMicrosPerDay);
  return Verdict::Sound;
}

template <class Float>
FERRO_INLINE Verdict store_float(Bytes text, const Dialect& dialect, ColumnOut out, int64_t row) {
  Float value = 0;
  const Verdict verdict = read_float(text, dialect, value);
  store(out, row, value);
  return verdict;
}

// Stores the value of a field of any type but text.
FERRO_INLINE Verdict convert(Bytes text, const WantedField& field, const Dialect& dialect,
                             int64_t row) {
  int128_t value = 0;
  Verdict verdict;
  switch (field.kind) {
    case FieldType::Boolean:
      verdict = read_boolean(text, value);
      break;
    case FieldType::Integer:
      verdict = read_integer(text, 8 * width_of(field.out.storage), value);
      break;
    case FieldType::Float:
      return field.out.storage == Storage::Float32
                 ? store_float<float>(text, dialect, field.out, row)
                 : store_float<double>(text, dialect, field.out, row);
    case FieldType::Decimal:
      verdict = read_decimal(text, field.precision, field.scale, value);
      break;
    case FieldType::BySpark:
      return Verdict::Odd;
    default:
      verdict = read_time(text, field, dialect, value);
  }
  store_integer(field.out, row, value);
  // Java reads the digits of every script, and knows their cases.
  return verdict == Verdict::Malformed && !is_ascii(text) ? Verdict::Odd : verdict;
}

}  // namespace FERRO_NAMESPACE::csv
