// Casts from string to float and double: Java's grammar, correctly rounded, and Spark's extra
// spellings of infinity and NaN.
#pragma once

#include "parse/big_unsigned.cuh"
#include "parse/scanner.cuh"

namespace FERRO_NAMESPACE::text {

// An IEEE 754 format. The functions below work on the bits of positive values, so that adding one
// gives the next float, up to infinity.
struct FloatFormat {
  int precision;
  int lowest_exponent;  // Of the last place of a subnormal.
  uint64_t infinity;
};

// `significand` × 2^`exponent`, with the significand's top bit set.
struct WideFloat {
  uint64_t significand;
  int32_t exponent;
};

// `value` is not zero. Bits beyond the first 64 are dropped.
FERRO_INLINE WideFloat normalize(uint128_t value, int32_t exponent) {
  const int zeros = value >> 64 ? leading_zeros(value >> 64) : 64 + leading_zeros(value);
  return {static_cast<uint64_t>(value << zeros >> 64), exponent + 64 - zeros};
}

FERRO_INLINE WideFloat times(WideFloat a, WideFloat b) {
  return normalize(uint128_t{a.significand} * b.significand, a.exponent + b.exponent);
}

// 5^27 is the last that 64 bits hold exactly.
constexpr int kExactFives = 27;

// Never more than 100 units of the last place from `digits` × 10^`exponent`, or 2 if the power of
// five is exact.
FERRO_NOINLINE WideFloat estimate(uint64_t digits, int32_t exponent) {
  WideFloat fives = normalize(1, 0), square = normalize(5, 0);
  for (int n = greater(exponent, -exponent); n > 0; n /= 2, square = times(square, square)) {
    if (n % 2 == 1) fives = times(fives, square);
  }
  const WideFloat value = normalize(digits, exponent);
  if (exponent >= 0) return times(value, fives);
  return normalize((uint128_t{value.significand} << 64) / fives.significand,
                   value.exponent - 64 - fives.exponent);
}

// A number between two neighbouring floats.
struct Bracket {
  uint64_t lower_bits;
  // Halfway between them is `halfway` × 2^`halfway_exponent`.
  uint64_t halfway;
  int32_t halfway_exponent;
  // How far above that the number is, in its own last place.
  int128_t excess;

  // `order` compares the number with the halfway point. A tie goes to the even float.
  FERRO_INLINE uint64_t round(int order) const {
    return lower_bits + (order == 0 ? lower_bits % 2 : order > 0);
  }
};

FERRO_INLINE Bracket bracket(WideFloat number, FloatFormat format) {
  const int last_place = greater(number.exponent + 64 - format.precision, format.lowest_exponent);
  const int dropped = lesser(last_place - number.exponent, 100);
  const uint64_t kept = uint128_t{number.significand} >> dropped;
  const uint64_t binade = lesser(last_place - format.lowest_exponent, 2048);
  const uint64_t bits = (binade << (format.precision - 1)) + kept;
  if (bits >= format.infinity) return {format.infinity, 0, 0, INT64_MIN};
  return {bits, 2 * kept + 1, last_place - 1,
          int128_t{number.significand} - (int128_t{2 * kept + 1} << (dropped - 1))};
}

// Compares a decimal of any length with a halfway point near it, digit by digit. `digits` starts at
// the first that is not zero, whose power of ten is `place`.
FERRO_NOINLINE int compare_exactly(Scanner digits, int place, uint64_t halfway, int exponent) {
  BigUnsigned rest(halfway, greater(-place, 0), greater(exponent - place, 0));
  const BigUnsigned unit(1, greater(place, 0), greater(place - exponent, 0));
  for (;; rest.multiply(10)) {
    digits.take('.');
    const int digit = digits.take_digit();
    if (digit < 0) return rest.is_zero() ? 0 : -1;
    if (const int order = digit - rest.divide(unit); order != 0) return order;
  }
}

// The digits of a number, as `leading` × radix^`exponent`.
struct Significand {
  uint64_t leading = 0;
  int64_t exponent = 0;
  // Digits in `leading`, and the text from the first of them.
  int count = 0;
  Scanner start;
  // Whether digits other than zero were dropped.
  bool inexact = false;
};

// Takes digits with at most one point. False if there is no digit.
FERRO_INLINE bool take_significand(Scanner& in, int radix, Significand& result) {
  const int capacity = radix == 16 ? 16 : 19;
  bool any = false;
  for (bool in_fraction = false;; in.skip(), any = true) {
    if (!in_fraction) in_fraction = in.take('.');
    const int c = ascii_lower(in.peek());
    const int digit = is_digit(c) ? c - '0' : c >= 'a' ? c - 'a' + 10 : radix;
    if (digit >= radix) return any;
    if (result.count == 0) result.start = in;
    if (result.count < capacity) {
      result.leading = result.leading * radix + digit;
      result.count += result.leading != 0;
      result.exponent -= in_fraction;
    } else {
      result.inexact |= digit != 0;
      result.exponent += !in_fraction;
    }
  }
}

FERRO_INLINE bool take_exponent(Scanner& in, int64_t& exponent) {
  const bool negative = in.take_sign();
  if (!is_digit(in.peek())) return false;
  while (is_digit(in.peek())) exponent = lesser(exponent * 10 + in.take_digit(), kHugeExponent);
  if (negative) exponent = -exponent;
  return true;
}

FERRO_INLINE uint64_t round_hexadecimal(const Significand& digits, int64_t exponent,
                                        FloatFormat format) {
  const int32_t twos = greater<int64_t>(lesser<int64_t>(exponent, 5000), -5000);
  const Bracket around = bracket(normalize(digits.leading, twos), format);
  return around.round(around.excess < 0 ? -1 : around.excess > 0 || digits.inexact);
}

FERRO_INLINE uint64_t round_decimal(const Significand& digits, int64_t exponent,
                                    FloatFormat format) {
  const int64_t place = exponent + digits.count - 1;
  if (place < -324) return 0;
  if (place > 308) return format.infinity;
  const Bracket around = bracket(estimate(digits.leading, exponent), format);
  const int doubt = digits.inexact || greater(exponent, -exponent) > kExactFives ? 256 : 4;
  if (around.excess < -doubt || around.excess > doubt) {
    return around.round(around.excess < 0 ? -1 : 1);
  }
  return around.round(
      compare_exactly(digits.start, place, around.halfway, around.halfway_exponent));
}

FERRO_NOINLINE bool parse_float_bits(Bytes text, FloatFormat format, uint64_t& bits) {
  Scanner in(text, Blanks::Java);
  const bool is_signed = in.peek() == '+' || in.peek() == '-';
  // The sign bit is the one above the exponent's.
  const uint64_t exponent_unit = uint64_t{1} << (format.precision - 1);
  const uint64_t sign = in.take_sign() ? format.infinity + exponent_unit : 0;
  // Java allows a sign before NaN, and Spark any case, but neither allows both.
  if (in.take_word(is_signed ? "NaN" : "nan", !is_signed)) {
    bits = format.infinity | exponent_unit / 2;
    return in.done();
  }
  if (in.take_word("infinity", true) || in.take_word("inf", true)) {
    bits = sign | format.infinity;
    return in.done();
  }

  const bool hexadecimal = in.take_word("0x", true);
  Significand digits{.start = in};
  if (!take_significand(in, hexadecimal ? 16 : 10, digits)) return false;
  int64_t exponent = 0;
  const bool has_exponent = in.take_letter(hexadecimal ? 'p' : 'e');
  if (has_exponent ? !take_exponent(in, exponent) : hexadecimal) return false;
  if (!in.take_letter('d')) in.take_letter('f');
  if (!in.done()) return false;

  bits = sign;
  if (digits.leading == 0) return true;
  bits |= hexadecimal ? round_hexadecimal(digits, exponent + 4 * digits.exponent, format)
                      : round_decimal(digits, exponent + digits.exponent, format);
  return true;
}

FERRO_INLINE bool parse_float(Bytes text, double& result) {
  uint64_t bits = 0;
  const bool parsed = parse_float_bits(text, {53, -1074, uint64_t{0x7ff} << 52}, bits);
  result = bit_cast<double>(bits);
  return parsed;
}

FERRO_INLINE bool parse_float(Bytes text, float& result) {
  uint64_t bits = 0;
  const bool parsed = parse_float_bits(text, {24, -149, uint64_t{0xff} << 23}, bits);
  result = bit_cast<float>(static_cast<uint32_t>(bits));
  return parsed;
}

}  // namespace FERRO_NAMESPACE::text
