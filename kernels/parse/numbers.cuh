// Casts from string to boolean, integers and decimal. Each returns false where Spark's cast fails.
#pragma once

#include "parse/code_point_table.cuh"
#include "parse/scanner.cuh"

namespace FERRO_NAMESPACE::text {

FERRO_NOINLINE bool parse_boolean(Bytes text, bool& result) {
  Scanner in(text, Blanks::Spark);
  result = in.take_word("true", true) || in.take_word("yes", true) || in.take_letter('t') ||
           in.take_letter('y') || in.take('1');
  const bool known = result || in.take_word("false", true) || in.take_word("no", true) ||
                     in.take_letter('f') || in.take_letter('n') || in.take('0');
  return known && in.done();
}

// Without ANSI a fraction is allowed and dropped, and then even "." is a number.
FERRO_NOINLINE bool parse_integer(Bytes text, int bits, bool allow_fraction, int64_t& result) {
  Scanner in(text, Blanks::Spark);
  const bool negative = in.take_sign();
  if (in.done()) return false;
  const uint64_t limit = (uint64_t{1} << (bits - 1)) - !negative;
  uint64_t magnitude = 0;
  for (int digit; (digit = in.take_digit()) >= 0;) {
    if (magnitude > INT64_MAX / 10) return false;
    magnitude = magnitude * 10 + digit;
  }
  if (allow_fraction && in.take('.')) {
    while (is_digit(in.peek())) in.skip();
  }
  result = negative ? -magnitude : magnitude;
  return in.done() && magnitude <= limit;
}

// `BigDecimal` reads the digits of every script. `zeros` lists the first of each.
FERRO_INLINE int take_any_digit(Scanner& in, CodePointTable<1> zeros) {
  if (in.peek() < 0x80) return in.take_digit();
  const Decoded next = decode_beyond_ascii(in.rest(), Repair::Java);
  const int32_t* zero = zeros.floor_row(next.code_point);
  if (zero == nullptr || next.code_point - *zero > 9) return -1;
  in.skip(next.length);
  return next.code_point - *zero;
}

// The grammar of `BigDecimal`, rounded half up to `scale`. `tables` holds the zeros.
FERRO_NOINLINE bool parse_decimal(Bytes text, Bytes tables, int precision, int scale,
                                  bool any_exponent, int128_t& result) {
  const CodePointTable<1> zeros = CodePointTables(tables).take<1>();
  Scanner in(text, Blanks::Java);
  const bool negative = in.take_sign();
  Scanner digits = in;

  int64_t whole_digits = 0, fraction_digits = 0, exponent = 0;
  while (take_any_digit(in, zeros) >= 0) ++whole_digits;
  if (in.take('.')) {
    while (take_any_digit(in, zeros) >= 0) ++fraction_digits;
  }
  if (in.take_letter('e')) {
    const bool below_one = in.take_sign();
    if (in.done()) return false;
    for (int digit; (digit = take_any_digit(in, zeros)) >= 0;) {
      exponent = lesser(exponent * 10 + digit, kHugeExponent);
    }
    if (below_one) exponent = -exponent;
  }
  if (!in.done() || whole_digits + fraction_digits == 0) return false;
  // The resulting scale must fit an int, and unless `any_exponent`, the exponent too.
  const int64_t own_scale = fraction_digits - exponent;
  if (own_scale != static_cast<int32_t>(own_scale) || (exponent > INT32_MAX && !any_exponent))
    return false;

  uint128_t tenth_of_limit = 1;
  for (int i = 1; i < precision; ++i) tenth_of_limit *= 10;
  uint128_t magnitude = 0;
  // The last digit visited is the first that is dropped. Zeros follow those of the text.
  for (int64_t wanted = whole_digits + exponent + scale; wanted >= 0; --wanted) {
    digits.take('.');
    const int digit = take_any_digit(digits, zeros);
    if (wanted == 0 || (digit < 0 && magnitude == 0)) {
      magnitude += digit >= 5;
      break;
    }
    if (magnitude >= tenth_of_limit) return false;
    magnitude = magnitude * 10 + greater(digit, 0);
  }
  result = negative ? -magnitude : magnitude;
  return magnitude < tenth_of_limit * 10;
}

}  // namespace FERRO_NAMESPACE::text
