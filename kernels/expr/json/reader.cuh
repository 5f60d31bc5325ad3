// The tokens of a JSON document, as Jackson reads them with Spark's two leniencies: single quotes,
// and control characters in strings.
#pragma once

#include "expr/text/edit.cuh"
#include "expr/text/java_string.cuh"

namespace FERRO_NAMESPACE::json {

using text::JavaString;

// Jackson's limits. Those of text are in UTF-16 units.
constexpr int kMostDepth = 1000, kMostDigits = 1000;
constexpr int32_t kLongestName = 50'000, kLongestString = 20'000'000;

// The UTF-16 units of a string, given what lies between its quotes.
class Units {
 public:
  FERRO_INLINE explicit Units(Bytes content, int32_t at = 0) : text_(content), at_(at) {}

  FERRO_INLINE bool done() const { return at_ == text_.size; }
  FERRO_INLINE int32_t place() const { return at_; }

  // Gives -1 for a bad escape.
  FERRO_INLINE int32_t next() {
    const int32_t unit = next_verbatim();
    return unit == '\\' ? unescape() : unit;
  }

  // Gives -1 at the end.
  FERRO_INLINE int32_t next_verbatim() {
    if (done()) return -1;
    const int32_t unit = text_.unit_at(at_);
    at_ = text_.after_unit(at_);
    return unit;
  }

 private:
  FERRO_INLINE int32_t unescape() {
    const int32_t letter = next_verbatim();
    if (letter == '"' || letter == '\'' || letter == '\\' || letter == '/') return letter;
    if (letter != 'u') {
      for (int i = 0; i < 5; ++i) {
        if (letter == "bfnrt"[i]) return "\b\f\n\r\t"[i];
      }
      return -1;
    }
    int32_t unit = 0;
    for (int i = 0; i < 4; ++i) {
      // Jackson looks at only the low byte of a digit.
      const int digit = text::digit_value(next_verbatim() & 0xff, 16);
      if (digit < 0) return -1;
      unit = unit << 4 | digit;
    }
    return unit;
  }

  JavaString text_;
  int32_t at_;
};

FERRO_NOINLINE bool is_longer(Bytes content, int32_t limit) {
  if (content.size <= limit) return false;
  for (Units units(content); !units.done(); units.next()) --limit;
  return limit < 0;
}

// `End` closes an object or an array. After `Bad` there is nothing else.
enum class Token : uint8_t { Object, Array, Name, String, Integer, Float, Boolean, Null, End, Bad };

FERRO_INLINE bool is_container(Token token) { return token <= Token::Array; }

class Reader {
 public:
  // A `checked` document is part of one that has been read to its end.
  FERRO_INLINE explicit Reader(JavaString document, int32_t longest_name = kLongestName,
                               bool is_checked = false)
      : document_(document), longest_name_(longest_name), is_checked_(is_checked) {}

  // The last token. That of a name or a string leaves out the quotes.
  FERRO_INLINE Bytes text() const { return document_.slice(begin_, end_); }
  FERRO_INLINE bool has_escapes() const { return has_escapes_; }
  FERRO_INLINE int32_t place() const { return at_; }
  FERRO_INLINE int depth() const { return depth_; }
  FERRO_INLINE bool is_bad() const { return state_ == State::Bad; }

  FERRO_INLINE Token fail() {
    state_ = State::Bad;
    return Token::Bad;
  }

  FERRO_NOINLINE Token next() {
    const State state = state_;
    if (state == State::Bad) return Token::Bad;
    state_ = State::AfterValue;
    int c = take_token();
    if (state == State::AfterName) return c == ':' ? value(take_token()) : fail();
    if (depth_ == 0) return value(c);
    const bool in_object = (objects_[(depth_ - 1) / 8] >> (depth_ - 1) % 8 & 1) != 0;
    if (c == (in_object ? '}' : ']')) {
      --depth_;
      return Token::End;
    }
    if (state == State::AfterValue) {
      if (c != ',') return fail();
      c = take_token();
    }
    if (!in_object) return value(c);
    state_ = State::AfterName;
    return (c == '"' || c == '\'') && take_string(c, longest_name_) ? Token::Name : fail();
  }

  // Goes to the end of the value that starts with the last token.
  FERRO_INLINE void skip(Token first) {
    if (!is_container(first)) return;
    for (const int inside = depth_; depth_ >= inside && next() != Token::Bad;) {
    }
  }

  static FERRO_INLINE bool is_blank(int c) {
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
  }

 private:
  enum class State : uint8_t { First, AfterName, AfterValue, Bad };

  FERRO_INLINE int peek() const { return at_ < document_.size ? document_.data[at_] : -1; }

  FERRO_INLINE bool take(int c) {
    const bool found = peek() == c;
    at_ += found;
    return found;
  }

  // Takes blanks and then one byte.
  FERRO_INLINE int take_token() {
    int c;
    while (is_blank(c = peek())) ++at_;
    begin_ = at_;
    end_ = at_ += c >= 0;
    return c;
  }

  FERRO_NOINLINE Token value(int first) {
    switch (first) {
      case '{':
      case '[':
        return open(first == '{');
      case '"':
      case '\'':
        // Jackson measures a string only if it copies it, which it always does in single quotes.
        return take_string(first, first == '"' ? INT32_MAX : kLongestString) ? Token::String
                                                                             : fail();
      case 't':
        return word("true", Token::Boolean);
      case 'f':
        return word("false", Token::Boolean);
      case 'n':
        return word("null", Token::Null);
      default:
        return number();
    }
  }

  FERRO_INLINE Token open(bool is_object) {
    if (depth_ == kMostDepth) return fail();
    const int bit = depth_ % 8;
    const int below = bit == 0 ? 0 : objects_[depth_ / 8] & ((1 << bit) - 1);
    objects_[depth_++ / 8] = below | is_object << bit;
    state_ = State::First;
    return is_object ? Token::Object : Token::Array;
  }

  FERRO_INLINE Token word(const char* letters, Token token) {
    while (*++letters != 0) {
      if (!take(*letters)) return fail();
    }
    end_ = at_;
    return token;
  }

  FERRO_INLINE int32_t take_digits() {
    const int32_t start = at_;
    while (text::is_digit(peek())) ++at_;
    return at_ - start;
  }

  FERRO_INLINE Token number() {
    at_ = begin_;
    take('-');
    const bool starts_with_zero = peek() == '0';
    const int32_t whole = take_digits();
    if (whole == 0 || (starts_with_zero && whole > 1)) return fail();
    const int32_t whole_end = at_;
    int32_t fraction = 0, exponent = 0;
    if (take('.') && (fraction = take_digits()) == 0) return fail();
    if (take('e') || take('E')) {
      if (!take('+')) take('-');
      if ((exponent = take_digits()) == 0) return fail();
    }
    end_ = at_;
    // On its slower way, Jackson counts a missing fraction or exponent as -1.
    const int32_t excess = whole + fraction + exponent - kMostDigits;
    const bool is_pardoned = excess == 1 && (fraction == 0) != (exponent == 0) &&
                             (starts_with_zero || peek() < 0 || is_checked_);
    if (excess > 0 && !is_pardoned) return fail();
    return at_ == whole_end ? Token::Integer : Token::Float;
  }

  FERRO_NOINLINE bool take_string(uint8_t quote, int32_t longest) {
    const JavaString document = document_;
    int32_t at = at_;
    has_escapes_ = false;
    for (;;) {
      while (at < document.size && document.data[at] != quote && document.data[at] != '\\') ++at;
      if (at == document.size) return false;
      if (document.data[at] == quote) break;
      Units escape(document.slice(0, document.size), at);
      if (escape.next() < 0) return false;
      at = escape.place();
      has_escapes_ = true;
    }
    begin_ = at_;
    end_ = at;
    at_ = at + 1;
    return at - begin_ <= longest || !is_longer(text(), longest);
  }

  const JavaString document_;
  const int32_t longest_name_;
  const bool is_checked_;
  int32_t at_ = 0, begin_ = 0, end_ = 0;
  int depth_ = 0;
  State state_ = State::First;
  bool has_escapes_ = false;
  // A bit for each open container, set for an object.
  uint8_t objects_[kMostDepth / 8];
};

}  // namespace FERRO_NAMESPACE::json
