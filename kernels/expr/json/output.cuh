// Writing JSON values anew, as Jackson does: without blanks, with its own escapes, and with each
// number that is no integer as Java prints its double.
#pragma once

#include "expr/json/reader.cuh"
#include "expr/text/format.cuh"
#include "parse/floats.cuh"

namespace FERRO_NAMESPACE::json {

using text::Writer;

enum class Escapes : int32_t { None, Controls, ControlsAndSurrogates };

FERRO_INLINE void put_escaped(Writer& out, int32_t unit) {
  out.put('\\');
  for (int i = 0; i < 7; ++i) {
    if (unit == "\"\\\b\f\n\r\t"[i]) return out.put("\"\\bfnrt"[i]);
  }
  out.put('u');
  for (int shift = 12; shift >= 0; shift -= 4) out.put(text::hex_digit(unit >> shift & 15));
}

FERRO_NOINLINE void put_quoted(Writer& out, Bytes valid) {
  out.put('"');
  for (int64_t at = 0; at < valid.size; ++at) {
    const uint8_t byte = valid.data[at];
    byte < ' ' || byte == '"' || byte == '\\' ? put_escaped(out, byte) : out.put(byte);
  }
  out.put('"');
}

// The last string or name. Jackson fails on a surrogate that it must encode and cannot pair.
FERRO_NOINLINE void put_string(Writer& out, Reader& in, Escapes escapes) {
  if (is_longer(in.text(), kLongestString)) in.fail();
  if (escapes != Escapes::None) out.put('"');
  for (Units units(in.text()); !units.done();) {
    const int32_t unit = units.next();
    if (text::is_surrogate(unit) && escapes != Escapes::ControlsAndSurrogates) {
      const int32_t low = units.next();
      if (!text::is_low_surrogate(low)) return void(in.fail());
      out.put_code_point(text::join_surrogates(unit, low));
    } else if (escapes != Escapes::None &&
               (unit < ' ' || unit == '"' || unit == '\\' || text::is_surrogate(unit))) {
      put_escaped(out, unit);
    } else {
      out.put_code_point(unit);
    }
  }
  if (escapes != Escapes::None) out.put('"');
}

FERRO_NOINLINE void put_float(Writer& out, Bytes number, Digits digits) {
  double value;
  text::parse_float(number, value);
  const bool negative = number.data[0] == '-';
  if (value - value != 0) return out.put_word(negative ? "\"-Infinity\"" : "\"Infinity\"");
  text::put_float_digits(out, negative, java_digits(value, digits));
}

// The text of any other token, which only for `-0` is not as it was read.
FERRO_INLINE Bytes plain_text(Bytes token) {
  const bool is_minus_zero = token.data[0] == '-' && token.data[1] == '0';
  return text::slice(token, is_minus_zero, token.size);
}

// The value that starts with `token`.
FERRO_NOINLINE void put_value(Writer& out, Reader& in, Token token, Escapes escapes,
                              Digits digits) {
  const int outside = in.depth() - is_container(token);
  for (bool follows_value = false; token != Token::Bad; token = in.next()) {
    if (follows_value && token != Token::End) out.put(',');
    follows_value = token > Token::Name;
    if (token == Token::Name || token == Token::String) {
      put_string(out, in, escapes);
      if (token == Token::Name) out.put(':');
    } else if (token == Token::Float) {
      put_float(out, in.text(), digits);
    } else {
      out.put_bytes(plain_text(in.text()));
    }
    if (in.depth() == outside) return;
  }
}

// A row of values and arrays, of which some are taken back. With a null `start` it only measures.
class Output {
 public:
  // Where an array began.
  struct Mark {
    int64_t size;
    bool follows_value;
  };

  FERRO_INLINE explicit Output(uint8_t* start) : start_(start) {}

  FERRO_INLINE int64_t size() const { return size_; }
  FERRO_INLINE int64_t room_needed() const { return greater(size_, peak_); }

  FERRO_INLINE void put_value(Reader& in, Token token, Escapes escapes, Digits digits) {
    separate();
    Writer out(start_ == nullptr ? nullptr : start_ + size_);
    json::put_value(out, in, token, escapes, digits);
    size_ += out.size();
    follows_value_ = true;
  }

  FERRO_INLINE Mark open() {
    const Mark mark{size_, follows_value_};
    separate();
    put('[');
    ++depth_;
    follows_value_ = false;
    return mark;
  }

  // These three end the array that is open. The second leaves out its brackets.
  FERRO_INLINE void close() {
    put(']');
    leave(size_, true);
  }

  FERRO_INLINE void unwrap(Mark mark) {
    for (int64_t at = mark.size + mark.follows_value + 1; start_ != nullptr && at < size_; ++at) {
      start_[at - 1] = start_[at];
    }
    leave(size_ - 1, true);
  }

  FERRO_INLINE void discard(Mark mark) { leave(mark.size, mark.follows_value); }

 private:
  FERRO_INLINE void put(uint8_t byte) {
    if (start_ != nullptr) start_[size_] = byte;
    ++size_;
  }

  FERRO_INLINE void separate() {
    if (follows_value_) put(depth_ == 0 ? ' ' : ',');
  }

  FERRO_INLINE void leave(int64_t size, bool follows_value) {
    peak_ = room_needed();
    size_ = size;
    follows_value_ = follows_value;
    --depth_;
  }

  uint8_t* start_;
  int64_t size_ = 0, peak_ = 0;
  int depth_ = 0;
  bool follows_value_ = false;
};

}  // namespace FERRO_NAMESPACE::json
