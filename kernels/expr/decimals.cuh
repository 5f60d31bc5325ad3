// Decimal arithmetic whose intermediates may pass 128 bits, and conversions to and from floats.
//
// Spark cuts a product to 39 digits, and a quotient to 39 places, before it rounds to at most 38.
// That always leaves the digit that decides, so its results are those of exact arithmetic.
#pragma once

#include "expr/primitive.cuh"
#include "expr/text/float_digits.cuh"
#include "expr/uint256.cuh"

namespace FERRO_NAMESPACE {

// Both are at most 38 digits long.
FERRO_INLINE Uint256 scaled_magnitude(int128_t value, int exponent) {
  return full_product(magnitude(value), power_of_ten(exponent));
}

FERRO_INLINE Result signed_result(Uint256 size, bool negative) {
  return size.bit_length() > 127 ? Result::failure() : Result(with_sign(size.low, negative));
}

FERRO_NOINLINE Result wide_quotient(Uint256 rest, Uint256 unit, bool negative, Rounding rounding) {
  const Uint256 whole = long_division(rest, unit);
  const bool up =
      !rest.is_zero() && rounds_up(rounding, negative, whole.low & 1, rest.compare(unit - rest));
  return signed_result(whole + Uint256{up}, negative);
}

// Divides by a power of ten.
FERRO_INLINE Result scale_down(Uint256 size, bool negative, int exponent, Rounding rounding) {
  Uint256 unit{1};
  // Any larger unit rounds the same way.
  scale_up(unit, lesser(exponent, 77));
  return wide_quotient(size, unit, negative, rounding);
}

FERRO_PRIMITIVE(WideAdd, int128_t a, int128_t b, int a_up, int b_up, int down) {
  const Uint256 left = scaled_magnitude(a, a_up);
  const Uint256 right = scaled_magnitude(b, b_up);
  const bool left_leads = left.compare(right) >= 0;
  const Uint256 size = (a < 0) == (b < 0) ? left + right : left_leads ? left - right : right - left;
  return scale_down(size, (left_leads ? a : b) < 0, down, Rounding::HalfUp);
}

FERRO_PRIMITIVE(WideMultiply, int128_t a, int128_t b, int down) {
  const Uint256 size = full_product(magnitude(a), magnitude(b));
  return scale_down(size, (a < 0) != (b < 0), down, Rounding::HalfUp);
}

FERRO_PRIMITIVE(WideQuotient, int128_t a, int128_t b, int a_up, int b_up, Rounding rounding) {
  // Only one side is scaled, so a dividend beyond 256 bits means a quotient beyond 128.
  Uint256 dividend{magnitude(a)};
  if (b == 0 || !scale_up(dividend, a_up)) return Result::failure();
  return wide_quotient(dividend, scaled_magnitude(b, b_up), (a < 0) != (b < 0), rounding);
}

FERRO_PRIMITIVE(WideRemainder, int128_t a, int128_t b, int a_up, int b_up, bool is_pmod) {
  if (b == 0) return Result::failure();
  Uint256 rest = scaled_magnitude(a, a_up);
  const Uint256 unit = scaled_magnitude(b, b_up);
  long_division(rest, unit);
  const bool lifted = is_pmod && a < 0 && b > 0 && !rest.is_zero();
  return lifted ? signed_result(unit - rest, false) : signed_result(rest, a < 0);
}

FERRO_PRIMITIVE(KeepDigits, int128_t value, int digits) {
  int128_t unit = 1;
  for (int length = digits; length < 38 && magnitude(value) >= power_of_ten(length); ++length) {
    unit *= 10;
  }
  return rounded_quotient(value, unit, Rounding::HalfEven) * unit;
}

// The float or double nearest to `value` / 10^`scale`. `scale` is between -38 and 38.
FERRO_NOINLINE double decimal_to_float(int128_t value, int scale, Storage storage) {
  if (value == 0) return 0;
  Uint256 rest = scaled_magnitude(value, greater(-scale, 0));
  Uint256 unit{power_of_ten(greater(scale, 0))};
  // A quotient of a few more bits than the result's, made odd if it is inexact, rounds as the exact
  // one does. For a float it also has to fit a double.
  const int bits = storage == Storage::Float32 ? 32 : 60;
  const int shift = bits - (rest.bit_length() - unit.bit_length());
  rest = rest << greater(shift, 0);
  unit = unit << greater(-shift, 0);
  const uint64_t whole = long_division(rest, unit).low;
  const double size = ldexp(static_cast<double>(whole | !rest.is_zero()), -shift);
  const double rounded = storage == Storage::Float32 ? static_cast<float>(size) : size;
  return value < 0 ? -rounded : rounded;
}

// Spark takes a float for the decimal that Java prints for it as a double.
FERRO_PRIMITIVE(FloatToDecimal, double value, Digits digits, int scale) {
  if (!std::isfinite(value)) return Result::null();
  const DecimalDigits printed = java_digits(value, digits);
  Uint256 size{printed.digits};
  const int up = printed.exponent + scale;
  if (up < 0) return scale_down(size, value < 0, -up, Rounding::HalfUp);
  return scale_up(size, up) ? signed_result(size, value < 0) : Result::failure();
}

FERRO_PRIMITIVE(RoundFloat, double value, Digits digits, int scale, Storage storage,
                Rounding rounding) {
  if (!std::isfinite(value)) return value;
  const DecimalDigits printed = java_digits(value, digits);
  const int down = -(printed.exponent + scale);
  // A decimal has no negative zero.
  if (down <= 0) return value == 0 ? 0 : value;
  const Result kept = scale_down({printed.digits}, value < 0, down, rounding);
  return decimal_to_float(kept.value.integer, scale, storage);
}

FERRO_PRIMITIVE(DecimalToFloat, int128_t value, int scale, Storage storage) {
  return decimal_to_float(value, scale, storage);
}

}  // namespace FERRO_NAMESPACE
