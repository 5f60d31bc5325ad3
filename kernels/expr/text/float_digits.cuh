// The decimal digits that JDK 17 prints for a float or a double. Spark's answers depend on them
// wherever a float becomes a string or a decimal.
//
// They come from Steele and White's method: emit digits until the rest is within half a unit in the
// last place. JDK 17's version does not always find the shortest (2.0E23 is 1.9999999999999998E23),
// and each place where it departs from the ideal is marked "JDK" below.
#pragma once

#include "parse/big_unsigned.cuh"

namespace FERRO_NAMESPACE {

// The magnitude `digits` × 10^`exponent`. There are at most 19 digits, and the last may be a zero.
struct DecimalDigits {
  uint64_t digits;
  int32_t exponent;
};

namespace text {

// A float divided by a power of ten, as the fraction `value` / `unit`, with the `margin` within
// which other numbers read back as the same float. Each is a product of twos and fives.
struct ScaledFloat {
  uint64_t odd_part;
  int value_fives, value_twos;
  int unit_fives, unit_twos;
  int margin_twos;  // The margin has as many fives as the value.
};

// One digit, and whether the digits so far identify the float as they are, or with one added.
struct DigitStep {
  int digit;
  bool may_stop;
  bool may_round_up;
};

// Digits of a fraction whose terms are below 2^112.
class SmallDigitSource {
 public:
  // JDK: terms that fit `word_bits` of 32 or 64 are held in an int or a long, where the margin
  // overflows, and where a number exactly on the upper margin does not count as within it.
  FERRO_INLINE SmallDigitSource(const ScaledFloat& scaled, int word_bits)
      : rest_(product(scaled.odd_part, scaled.value_fives, scaled.value_twos)),
        unit_(product(1, scaled.unit_fives, scaled.unit_twos)),
        margin_(product(1, scaled.value_fives, scaled.margin_twos)),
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
  static FERRO_INLINE int128_t product(int128_t value, int fives, int twos) {
    for (; fives > 0; --fives) value *= 5;
    return value << twos;
  }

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

// The bits in 5^n, but none for 5^0.
FERRO_INLINE int bits_of_fives(int n) { return n == 0 ? 0 : (n * 2378 >> 10) + 1; }

// The digits of `significand` × 2^`exponent`, where `exponent` is that of the float's last place.
FERRO_NOINLINE DecimalDigits digits_of(uint64_t significand, int exponent) {
  if (significand == 0) return {0, 0};
  const int precision = 64 - leading_zeros(significand);
  const int trailing_zeros = 63 - leading_zeros(significand & -significand);
  const uint64_t odd_part = significand >> trailing_zeros;
  const int lowest_bit = exponent + trailing_zeros;
  const int highest_bit = exponent + precision - 1;
  if (lowest_bit >= 0 && highest_bit < 63) {
    return whole_number_digits(odd_part << lowest_bit, exponent - 2);
  }

  // JDK: the logarithm is estimated by its tangent at 1.5, and so may be one too high.
  const double fraction = static_cast<double>(significand) / (uint64_t{1} << (precision - 1));
  const int place =
      floor((fraction - 1.5) * 0.289529654 + 0.176091259 + highest_bit * 0.301029995663981);
  // JDK: at a power of two the narrower margin below is used above as well.
  const int margin_bit = exponent - 1 - (odd_part == 1);
  const int shared_twos = lesser(margin_bit, place);
  const ScaledFloat scaled{odd_part,          greater(-place, 0),  lowest_bit - shared_twos,
                           greater(place, 0), place - shared_twos, margin_bit - shared_twos};

  const int bits =
      greater(precision - trailing_zeros + scaled.value_twos + bits_of_fives(scaled.value_fives),
              scaled.unit_twos + 1 + bits_of_fives(scaled.unit_fives + 1));
  if (bits < 112) {
    SmallDigitSource source(scaled, bits < 32 ? 32 : bits < 64 ? 64 : 128);
    return collect_digits(source, place);
  }
  BigDigitSource source(scaled);
  return collect_digits(source, place);
}

}  // namespace text

// `value` must be finite. Its sign is ignored, and zero is {0, 0}.
FERRO_INLINE DecimalDigits java_digits(double value) {
  const uint64_t bits = bit_cast<uint64_t>(value);
  const int biased = bits >> 52 & 0x7ff;
  const uint64_t implicit_bit = uint64_t{biased != 0} << 52;
  return text::digits_of((bits << 12 >> 12) | implicit_bit, greater(biased, 1) - 1075);
}

FERRO_INLINE DecimalDigits java_digits(float value) {
  const uint32_t bits = bit_cast<uint32_t>(value);
  const int biased = bits >> 23 & 0xff;
  const uint32_t implicit_bit = uint32_t{biased != 0} << 23;
  return text::digits_of((bits << 9 >> 9) | implicit_bit, greater(biased, 1) - 150);
}

}  // namespace FERRO_NAMESPACE
