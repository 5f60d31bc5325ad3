// A float as an exact fraction, whose whole part is its first decimal digit.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

// The magnitude `digits` × 10^`exponent`. There are at most 19 digits, and the last may be a zero.
struct DecimalDigits {
  uint64_t digits;
  int32_t exponent;
};

namespace text {

// Terms of fewer bits leave room in an `int128_t` for the steps that find digits.
constexpr int kSmallBits = 112;

FERRO_INLINE int128_t small_term(int128_t value, int fives, int twos) {
  for (; fives > 0; --fives) value *= 5;
  return value << twos;
}

// A float divided by 10^`place`, as the fraction `value` / `unit`, with the `margin` within which
// other numbers read back as the same float. Each is a product of twos and fives.
struct ScaledFloat {
  uint64_t odd_part;
  int lowest_bit, highest_bit;
  int place;  // Of the first digit, or one too high.
  int value_fives, value_twos;
  int unit_fives, unit_twos;
  int margin_twos;  // The margin has as many fives as the value.

  // Of `significand` × 2^`exponent`. A narrow margin is a quarter of the last place, not a half.
  FERRO_INLINE ScaledFloat(uint64_t significand, int exponent, bool is_narrow) {
    const int precision = 64 - leading_zeros(significand);
    const int trailing_zeros = 63 - leading_zeros(significand & -significand);
    odd_part = significand >> trailing_zeros;
    lowest_bit = exponent + trailing_zeros;
    highest_bit = exponent + precision - 1;

    // As in JDK 17, the logarithm is estimated by its tangent at 1.5.
    const double fraction = static_cast<double>(significand) / (uint64_t{1} << (precision - 1));
    place = floor((fraction - 1.5) * 0.289529654 + 0.176091259 + highest_bit * 0.301029995663981);
    const int margin_bit = exponent - 1 - is_narrow;
    const int shared_twos = lesser(margin_bit, place);
    value_fives = greater(-place, 0), value_twos = lowest_bit - shared_twos;
    unit_fives = greater(place, 0), unit_twos = place - shared_twos;
    margin_twos = margin_bit - shared_twos;
  }

  // Of the value, or of ten units.
  FERRO_INLINE int bits() const {
    return greater(highest_bit - lowest_bit + 1 + value_twos + bits_of_fives(value_fives),
                   unit_twos + 1 + bits_of_fives(unit_fives + 1));
  }

 private:
  // The bits in 5^n, but none for 5^0.
  static FERRO_INLINE int bits_of_fives(int n) { return n == 0 ? 0 : (n * 2378 >> 10) + 1; }
};

}  // namespace text
}  // namespace FERRO_NAMESPACE
