// The digits that `Double.toString` specifies from Java 19 on: the fewest that read back as the
// same float, but at least two, and of those the nearest.
#pragma once

#include "expr/text/scaled_float.cuh"
#include "parse/big_unsigned.cuh"

namespace FERRO_NAMESPACE::text {

// `BigUnsigned`'s arithmetic, for small terms.
class SmallUnsigned {
 public:
  FERRO_INLINE SmallUnsigned(uint64_t value, int fives, int twos)
      : value_(small_term(value, fives, twos)) {}

  FERRO_INLINE void multiply(uint32_t factor) { value_ *= factor; }

  FERRO_INLINE int compare(const SmallUnsigned& other,
                           const SmallUnsigned* addend = nullptr) const {
    const int128_t sum = value_ + (addend ? addend->value_ : 0);
    return (sum > other.value_) - (sum < other.value_);
  }

  FERRO_INLINE int divide(const SmallUnsigned& divisor) {
    int quotient = 0;
    for (; value_ >= divisor.value_; ++quotient) value_ -= divisor.value_;
    return quotient;
  }

 private:
  int128_t value_;
};

// A number right on a margin reads back as the even one of its two floats.
template <class Unsigned>
FERRO_NOINLINE DecimalDigits fewest_digits(const ScaledFloat& scaled, bool is_even,
                                           bool is_narrow) {
  Unsigned rest(scaled.odd_part, scaled.value_fives, scaled.value_twos);
  Unsigned below(1, scaled.value_fives, scaled.margin_twos);
  Unsigned above(1, scaled.value_fives, scaled.margin_twos + is_narrow);
  const Unsigned unit(1, scaled.unit_fives, scaled.unit_twos);
  for (DecimalDigits found{0, scaled.place};; --found.exponent) {
    found.digits = found.digits * 10 + rest.divide(unit);
    const bool may_stop = rest.compare(below) < is_even;
    const bool may_round_up = rest.compare(unit, &above) > -is_even;
    if (found.digits >= 10 && (may_stop || may_round_up)) {
      const int order = may_stop != may_round_up ? (may_stop ? -1 : 1) : rest.compare(unit, &rest);
      found.digits += order > 0 || (order == 0 && found.digits % 2 == 1);
      for (; found.digits % 10 == 0; found.digits /= 10) ++found.exponent;
      return found;
    }
    rest.multiply(10), below.multiply(10), above.multiply(10);
  }
}

// Of `significand` × 2^`exponent`. The margin below `is_narrow` where the floats get twice as
// dense.
FERRO_NOINLINE DecimalDigits shortest_digits(uint64_t significand, int exponent, bool is_narrow) {
  const ScaledFloat scaled(significand, exponent, is_narrow);
  const bool is_even = significand % 2 == 0;
  return scaled.bits() < kSmallBits ? fewest_digits<SmallUnsigned>(scaled, is_even, is_narrow)
                                    : fewest_digits<BigUnsigned>(scaled, is_even, is_narrow);
}

}  // namespace FERRO_NAMESPACE::text
