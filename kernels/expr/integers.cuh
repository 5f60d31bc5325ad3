// Integer arithmetic as Java does it, on the 128-bit integers of registers.
#pragma once

#include "common/values.cuh"
#include "expr/call.cuh"

namespace FERRO_NAMESPACE {

// The low `bits` of a value, at most 64, sign-extended.
FERRO_INLINE int64_t wrap(int128_t value, int bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(value) << (64 - bits)) >> (64 - bits);
}

FERRO_INLINE uint128_t magnitude(int128_t value) {
  return value < 0 ? 0 - static_cast<uint128_t>(value) : value;
}

FERRO_INLINE int128_t with_sign(uint128_t magnitude, bool negative) {
  return negative ? 0 - magnitude : magnitude;
}

FERRO_NOINLINE uint128_t divide_128(uint128_t dividend, uint128_t divisor) {
  return dividend / divisor;
}

// Most values are far narrower than their registers, and 128-bit division is slow.
FERRO_INLINE uint128_t divide(uint128_t dividend, uint128_t divisor) {
  if ((dividend | divisor) >> 64 != 0) return divide_128(dividend, divisor);
  return static_cast<uint64_t>(dividend) / static_cast<uint64_t>(divisor);
}

// Whether an inexact quotient's magnitude goes up. `against_half` compares the dropped fraction
// with one half.
FERRO_INLINE bool rounds_up(Rounding rounding, bool negative, bool odd, int against_half) {
  switch (rounding) {
    case Rounding::HalfUp:
      return against_half >= 0;
    case Rounding::HalfEven:
      return against_half > 0 || (against_half == 0 && odd);
    case Rounding::Floor:
      return negative;
    case Rounding::Ceiling:
      return !negative;
    default:
      return false;
  }
}

// `divisor` must not be zero.
FERRO_INLINE int128_t rounded_quotient(int128_t dividend, int128_t divisor, Rounding rounding) {
  const bool negative = (dividend < 0) != (divisor < 0);
  const uint128_t unit = magnitude(divisor);
  const uint128_t whole = divide(magnitude(dividend), unit);
  const uint128_t rest = magnitude(dividend) - whole * unit;
  const bool up =
      rest != 0 && rounds_up(rounding, negative, whole & 1, three_way(rest, unit - rest));
  return with_sign(whole + up, negative);
}

FERRO_INLINE int128_t signed_remainder(int128_t dividend, int128_t divisor) {
  const uint128_t unit = magnitude(divisor);
  return with_sign(magnitude(dividend) - divide(magnitude(dividend), unit) * unit, dividend < 0);
}

// Spark's `(r + n) % n` for a negative `r`. With a negative `n` the sum can wrap around.
FERRO_INLINE int128_t pmod(int128_t dividend, int128_t divisor, int bits) {
  const int128_t rest = signed_remainder(dividend, divisor);
  if (rest >= 0) return rest;
  if (divisor > 0) return rest + divisor;
  return bits > 64 ? rest : signed_remainder(wrap(rest + divisor, bits), divisor);
}

// Java takes a distance modulo the width of the shifted type, which is 32 or 64 bits.
FERRO_INLINE int64_t shift(Opcode opcode, int64_t value, int distance, int bits) {
  distance &= bits - 1;
  if (opcode == Opcode::ShiftRight) return value >> distance;
  const uint64_t pattern = static_cast<uint64_t>(value) << (64 - bits) >> (64 - bits);
  return wrap(opcode == Opcode::ShiftLeft ? pattern << distance : pattern >> distance, bits);
}

// Java's cast, which saturates and makes NaN zero, or Spark's ANSI one, which first compares with
// the bounds as doubles.
FERRO_INLINE Result float_to_integer(double value, int64_t lowest, int64_t highest, bool checked) {
  const double low = lowest, high = highest;
  if (checked && !(floor(value) <= high && ceil(value) >= low)) return Result::failure();
  if (value != value) return 0;
  return value >= high ? highest : value <= low ? lowest : static_cast<int64_t>(value);
}

}  // namespace FERRO_NAMESPACE
