// Just enough 256-bit arithmetic for the product of two 38-digit decimals.
#pragma once

#include "expr/integers.cuh"

namespace FERRO_NAMESPACE {

struct Uint256 {
  uint128_t low;
  uint128_t high = 0;

  FERRO_INLINE bool is_zero() const { return (low | high) == 0; }

  FERRO_INLINE int compare(Uint256 other) const {
    return high != other.high ? three_way(high, other.high) : three_way(low, other.low);
  }

  FERRO_INLINE int bit_length() const {
    const uint128_t top = high != 0 ? high : low;
    const int zeros = top >> 64 != 0 ? leading_zeros(top >> 64) : 64 + leading_zeros(top);
    return (high != 0 ? 256 : 128) - zeros;
  }

  FERRO_INLINE Uint256 operator+(Uint256 other) const {
    return {low + other.low, high + other.high + (low + other.low < low)};
  }

  FERRO_INLINE Uint256 operator-(Uint256 other) const {
    return {low - other.low, high - other.high - (low < other.low)};
  }

  FERRO_INLINE Uint256 operator<<(int bits) const {
    if (bits == 0) return *this;
    if (bits >= 128) return {0, low << (bits - 128)};
    return {low << bits, high << bits | low >> (128 - bits)};
  }

  FERRO_INLINE Uint256 halved() const { return {low >> 1 | high << 127, high >> 1}; }
};

FERRO_NOINLINE Uint256 full_product(uint128_t a, uint128_t b) {
  const uint128_t a_low = static_cast<uint64_t>(a), a_high = a >> 64;
  const uint128_t b_low = static_cast<uint64_t>(b), b_high = b >> 64;
  const Uint256 middle = Uint256{a_low * b_high} + Uint256{a_high * b_low};
  return Uint256{a_low * b_low, a_high * b_high} + (middle << 64);
}

// `exponent` is at most 38.
FERRO_NOINLINE uint128_t power_of_ten(int exponent) {
  uint128_t power = 1;
  for (uint128_t square = 10; exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return power;
}

// Multiplies by a power of ten. Returns false if that overflows.
FERRO_NOINLINE bool scale_up(Uint256& value, int exponent) {
  for (; exponent > 0; exponent -= 38) {
    const uint128_t factor = power_of_ten(lesser(exponent, 38));
    const Uint256 lower = full_product(value.low, factor);
    const Uint256 upper = full_product(value.high, factor) + Uint256{lower.high};
    if (upper.high != 0) return false;
    value = {lower.low, upper.low};
  }
  return true;
}

// Gives the quotient, and leaves the remainder in `rest`. `divisor` must not be zero.
FERRO_NOINLINE Uint256 long_division(Uint256& rest, Uint256 divisor) {
  if ((rest.high | divisor.high) == 0) {
    const uint128_t quotient = divide(rest.low, divisor.low);
    rest.low -= quotient * divisor.low;
    return {quotient};
  }
  Uint256 quotient{0};
  int shift = greater(rest.bit_length() - divisor.bit_length(), 0);
  for (divisor = divisor << shift; shift >= 0; --shift, divisor = divisor.halved()) {
    const bool fits = rest.compare(divisor) >= 0;
    if (fits) rest = rest - divisor;
    quotient = (quotient << 1) + Uint256{fits};
  }
  return quotient;
}

}  // namespace FERRO_NAMESPACE
