// The decimal digits that Java prints for a float or a double. Spark's answers depend on them
// wherever a float becomes a string or a decimal.
//
// They come from Steele and White's method: emit digits until the rest is within half a unit in the
// last place. JDK 17's version does not always find the shortest (2.0E23 is 1.9999999999999998E23),
// and each place where it departs from the ideal is marked "JDK" below.
#pragma once

#include "expr/text/scaled_float.cuh"
#include "expr/text/shortest_digits.cuh"
#include "parse/big_unsigned.cuh"

namespace FERRO_NAMESPACE {

// Whose digits: JDK 17's, or those of JDK 19 and later.
enum class Digits : int32_t { Jdk17, Shortest };

namespace text {

// One digit, and whether the digits so far identify the float as they are, or with one added.
struct DigitStep {
  int digit;
  bool may_stop;
  bool may_round_up;
};

// Digits of a fraction whose terms are small.
class SmallDigitSource {
 public:
  // JDK: terms that fit `word_bits` of 32 or 64 are held in an int or a long, where the margin
  // overflows, and where a number exactly on the upper margin does not count as within it.
  FERRO_INLINE SmallDigitSource(const ScaledFloat& scaled, int word_bits)
      : rest_(small_term(scaled.odd_part, scaled.value_fives, scaled.value_twos)),
        unit_(small_term(1, scaled.unit_fives, scaled.unit_twos)),
        margin_(small_term(1, scaled.value_fives, scaled.margin_twos)),
        word_bits_(word_bits) {}

  FERRO_INLINE DigitStep next() {
    int digit = 0;
    for (int bit = 3; bit >= 0; --bit) {
      if (rest_ < unit_ << bit) continue;
      rest_ -= unit_ << bit;
      digit += 1 << bit;
    }
    rest_ *= 10;
    margin_ = wrap(margin_ * 10);
    if (margin_ <= 0) return {digit, true, true};
    return {digit, rest_ < margin_, wrap(rest_ + margin_) >= unit_ * 10 + (word_bits_ <= 64)};
  }

  FERRO_INLINE int compare_rest_to_half() const {
    return (rest_ > unit_ * 5) - (rest_ < unit_ * 5);
  }

 private:
  FERRO_INLINE int128_t wrap(int128_t value) const {
    if (word_bits_ == 32) return static_cast<int32_t>(value);
    return word_bits_ == 64 ? static_cast<int64_t>(value) : value;
  }

  int128_t rest_, unit_, margin_;
  int word_bits_;
};

// Digits of any fraction.
class BigDigitSource {
 public:
  FERRO_INLINE explicit BigDigitSource(const ScaledFloat& scaled)
      : rest_(scaled.odd_part, scaled.value_fives, scaled.value_twos),
        unit_(1, scaled.unit_fives, scaled.unit_twos),
        margin_(1, scaled.value_fives, scaled.margin_twos) {}

  FERRO_INLINE DigitStep next() {
    if (started_) {
      rest_.multiply(10);
      margin_.multiply(10);
    }
    started_ = true;
    const int digit = rest_.divide(unit_);
    return {digit, rest_.compare(margin_) < 0, rest_.compare(unit_, &margin_) >= 0};
  }

  FERRO_INLINE int compare_rest_to_half() const { return rest_.compare(unit_, &rest_); }

 private:
  BigUnsigned rest_, unit_, margin_;
  bool started_ = false;
};

// `place` is the power of ten of the source's first digit, which may be a zero.
template <class Source>
FERRO_INLINE DecimalDigits collect_digits(Source& source, int place) {
  DigitStep step = source.next();
  uint64_t digits = step.digit;
  // JDK: a number that it expects to print with an exponent takes at least two steps.
  const int leading_place = place - (step.digit == 0 && !step.may_round_up);
  bool must_go_on = leading_place < -3 || leading_place >= 8;
  bool all_nines = digits == 9 || leading_place < place;
  for (; must_go_on || !(step.may_stop || step.may_round_up); must_go_on = false) {
    step = source.next();
    digits = digits * 10 + step.digit;
    all_nines &= step.digit == 9;
    --place;
  }
  const int order =
      step.may_stop != step.may_round_up ? (step.may_stop ? -1 : 1) : source.compare_rest_to_half();
  if (order < 0 || (order == 0 && digits % 2 == 0)) return {digits, place};
  return all_nines ? DecimalDigits{(digits + 1) / 10, place + 1} : DecimalDigits{digits + 1, place};
}

// JDK: a whole number below 2^63 keeps all its digits but those that are far below its precision.
FERRO_INLINE DecimalDigits whole_number_digits(uint64_t value, int spare_bits) {
  const int dropped = greater(spare_bits, 0) * 1233 >> 12;  // × log10(2)
  uint64_t unit = 1;
  for (int i = 0; i < dropped; ++i) unit *= 10;
  DecimalDigits result{(value + unit / 2) / unit, dropped};
  for (; result.digits % 10 == 0; result.digits /= 10) ++result.exponent;
  return result;
}

// The digits of `significand` × 2^`exponent`, where `exponent` is that of the float's last place.
FERRO_NOINLINE DecimalDigits jdk_17_digits(uint64_t significand, int exponent) {
  // JDK: at a power of two the narrower margin below is used above as well.
  const ScaledFloat scaled(significand, exponent, (significand & (significand - 1)) == 0);
  if (scaled.lowest_bit >= 0 && scaled.highest_bit < 63) {
    return whole_number_digits(scaled.odd_part << scaled.lowest_bit, exponent - 2);
  }
  const int bits = scaled.bits();
  if (bits < kSmallBits) {
    SmallDigitSource source(scaled, bits < 32 ? 32 : bits < 64 ? 64 : 128);
    return collect_digits(source, scaled.place);
  }
  BigDigitSource source(scaled);
  return collect_digits(source, scaled.place);
}

// Of a float's fields. `least` is the exponent of the least float above zero.
FERRO_INLINE DecimalDigits digits_of(uint64_t fraction, int fraction_bits, int biased, int least,
                                     Digits digits) {
  const uint64_t significand = fraction | uint64_t{biased != 0} << fraction_bits;
  if (significand == 0) return {0, 0};
  const int exponent = least + greater(biased - 1, 0);
  return digits == Digits::Jdk17
             ? jdk_17_digits(significand, exponent)
             : shortest_digits(significand, exponent, fraction == 0 && biased > 1);
}

}  // namespace text

// `value` must be finite. Its sign is ignored, and zero is {0, 0}.
FERRO_INLINE DecimalDigits java_digits(double value, Digits digits) {
  const uint64_t bits = bit_cast<uint64_t>(value);
  return text::digits_of(bits << 12 >> 12, 52, bits >> 52 & 0x7ff, -1074, digits);
}

FERRO_INLINE DecimalDigits java_digits(float value, Digits digits) {
  const uint32_t bits = bit_cast<uint32_t>(value);
  return text::digits_of(bits << 9 >> 9, 23, bits >> 23 & 0xff, -149, digits);
}

}  // namespace FERRO_NAMESPACE
