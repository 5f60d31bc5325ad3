// Casts to and from text.
#pragma once

#include "expr/primitive.cuh"
#include "expr/text/format.cuh"
#include "parse/floats.cuh"
#include "parse/numbers.cuh"
#include "parse/times.cuh"

namespace FERRO_NAMESPACE {

FERRO_PRIMITIVE(FormatDecimal, int128_t value, int32_t scale, bool is_plain, TextHeap& heap) {
  return text::format_decimal(value, scale, is_plain, heap);
}

FERRO_PRIMITIVE(FormatFloat32, float value, Digits digits, TextHeap& heap) {
  return text::format_float(value, digits, heap);
}

FERRO_PRIMITIVE(FormatFloat64, double value, Digits digits, TextHeap& heap) {
  return text::format_float(value, digits, heap);
}

FERRO_PRIMITIVE(FormatDate, int32_t days, TextHeap& heap) { return text::format_date(days, heap); }

FERRO_PRIMITIVE(FormatTimestamp, int64_t instant, Zone zone, TextHeap& heap) {
  return text::format_timestamp(instant, zone, heap);
}

FERRO_PRIMITIVE(FormatYearMonth, int64_t months, int32_t first, int32_t last, TextHeap& heap) {
  return text::format_year_month(months, first, last, heap);
}

FERRO_PRIMITIVE(FormatDayTime, int64_t micros, int32_t first, int32_t last, TextHeap& heap) {
  return text::format_day_time(micros, first, last, heap);
}

// Calls `parse(T&)`, which says whether it succeeded.
template <class T, class Parse>
FERRO_INLINE Result parsed(Parse parse) {
  T value{};
  return parse(value) ? Result(value) : Result::failure();
}

FERRO_PRIMITIVE(ParseBoolean, Bytes text) {
  return parsed<bool>([&](bool& to) { return text::parse_boolean(text, to); });
}

FERRO_PRIMITIVE(ParseInteger, Bytes text, int32_t bits, bool allows_fraction) {
  return parsed<int64_t>(
      [&](int64_t& to) { return text::parse_integer(text, bits, allows_fraction, to); });
}

FERRO_PRIMITIVE(ParseDecimal, Bytes text, Bytes tables, int32_t precision, int32_t scale,
                bool any_exponent) {
  return parsed<int128_t>([&](int128_t& to) {
    return text::parse_decimal(text, tables, precision, scale, any_exponent, to);
  });
}

FERRO_PRIMITIVE(ParseFloat32, Bytes text) {
  return parsed<float>([&](float& to) { return text::parse_float(text, to); });
}

FERRO_PRIMITIVE(ParseFloat64, Bytes text) {
  return parsed<double>([&](double& to) { return text::parse_float(text, to); });
}

FERRO_PRIMITIVE(ParseDate, Bytes text) {
  return parsed<int32_t>([&](int32_t& to) { return text::parse_date(text, to); });
}

FERRO_PRIMITIVE(ParseTimestamp, Bytes text, Bytes zones, Zone zone, int64_t now) {
  return parsed<int64_t>(
      [&](int64_t& to) { return text::parse_timestamp(text, zones, zone, now, to); });
}

FERRO_PRIMITIVE(ParseTimestampNtz, Bytes text, Bytes zones) {
  return parsed<int64_t>([&](int64_t& to) { return text::parse_timestamp_ntz(text, zones, to); });
}

}  // namespace FERRO_NAMESPACE
