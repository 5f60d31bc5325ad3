// Reading a string from left to right, for the casts from string.
#pragma once

#include "parse/utf8.cuh"

namespace FERRO_NAMESPACE::text {

// What a cast ignores at both ends. Java's `trim` takes the space and all below it; Spark's own
// parsers take DEL as well.
enum class Blanks { Java, Spark, None };

class Scanner {
 public:
  FERRO_INLINE Scanner(Bytes text, Blanks blanks) : at_(text.data), end_(text.data + text.size) {
    const auto is_blank = [=](uint8_t c) {
      return (c <= ' ' && blanks != Blanks::None) || (c == 0x7f && blanks == Blanks::Spark);
    };
    while (at_ < end_ && is_blank(*at_)) ++at_;
    while (at_ < end_ && is_blank(end_[-1])) --end_;
  }

  FERRO_INLINE bool done() const { return at_ == end_; }
  FERRO_INLINE Bytes rest() const { return {at_, end_ - at_}; }
  // The next byte, or -1 at the end.
  FERRO_INLINE int peek() const { return done() ? -1 : *at_; }
  FERRO_INLINE void skip(int64_t bytes = 1) { at_ += bytes; }

  FERRO_INLINE bool take(int c) {
    const bool found = peek() == c;
    at_ += found;
    return found;
  }

  // `letter` is in lower case, and the text may be in either.
  FERRO_INLINE bool take_letter(int letter) { return take(letter) || take(letter - 32); }

  // Takes a sign if there is one. True for a minus.
  FERRO_INLINE bool take_sign() { return !take('+') && take('-'); }

  // The value of the next digit, or -1 if none is next.
  FERRO_INLINE int take_digit() { return is_digit(peek()) ? *at_++ - '0' : -1; }

  // The value of a run of digits, or -1 unless it has from `least` to `most`.
  FERRO_INLINE int32_t take_field(int least, int most) {
    int32_t value = 0;
    int count = 0;
    for (; is_digit(peek()); ++count) {
      if (count == most) return -1;
      value = value * 10 + take_digit();
    }
    return count < least ? -1 : value;
  }

  FERRO_INLINE bool take_word(const char* word, bool any_case = false) {
    const uint8_t* at = at_;
    for (; *word != 0; ++word, ++at) {
      if (at == end_ || (any_case ? ascii_lower(*at) : *at) != *word) return false;
    }
    at_ = at;
    return true;
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
};

// Exponents stop growing here, far beyond any that matters and far below overflow.
constexpr int64_t kHugeExponent = int64_t{1} << 40;

}  // namespace FERRO_NAMESPACE::text
