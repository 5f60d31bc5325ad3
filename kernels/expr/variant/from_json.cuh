// JSON as the parts of a variant. Unlike `from_json`, `parse_json` takes only strict JSON.
#pragma once

#include "expr/json/parts.cuh"
#include "expr/variant/builder.cuh"

namespace FERRO_NAMESPACE::variant {

// The start of a scalar's encoding, which is all of it unless it is a string.
class Head {
 public:
  FERRO_INLINE Head(uint8_t first, int128_t number, int width) {
    bytes_[0] = first, append(number, width);
  }
  FERRO_INLINE Head(Code code, int128_t number = 0, int width = 0)
      : Head(uint8_t(code << 2), number, width) {}

  FERRO_INLINE Head& append(int128_t number, int width) {
    size_ = put_number(bytes_ + size_, number, width) - bytes_;
    return *this;
  }

  FERRO_INLINE Bytes bytes() const { return {bytes_, size_}; }

 private:
  uint8_t bytes_[18];
  int size_ = 1;
};

// The narrowest integer, or else a decimal if it has no exponent and fits one, or else a double.
FERRO_NOINLINE Head number_head(Bytes number) {
  const bool is_negative = number.data[0] == '-';
  int128_t value = 0;
  int digits = 0, scale = -1;
  for (int64_t at = is_negative; at < number.size; ++at) {
    const uint8_t c = number.data[at];
    scale += scale >= 0 || c == '.';
    if (c == '.') continue;
    digits += digits > 0 || c != '0';
    if (!text::is_digit(c) || greater(digits, scale) > 38) {
      double real;
      text::parse_float(number, real);
      return Head(kDouble, bit_cast<int64_t>(real), 8);
    }
    value = value * 10 + (c - '0');
  }
  if (is_negative) value = -value;
  for (int size_class = 0; scale < 0 && size_class < 4; ++size_class) {
    const int128_t limit = int128_t{1} << ((8 << size_class) - 1);
    if (-limit <= value && value < limit)
      return Head(Code(kInt8 + size_class), value, 1 << size_class);
  }
  const int size_class = (greater(digits, scale) > 9) + (greater(digits, scale) > 18);
  return Head(Code(kDecimal32 + size_class), greater(scale, 0), 1).append(value, 4 << size_class);
}

// The last name or string. Gives false for single quotes, and for half of a surrogate pair.
FERRO_NOINLINE bool strict_text(const json::Reader& in, TextHeap& heap, Bytes& text) {
  text = in.text();
  bool is_sound = text.data[-1] == '"';
  if (!in.has_escapes()) return is_sound;
  text = text::build_from_units(heap, [&](text::UnitWriter& out) {
    bool wants_low = false;
    for (json::Units units(in.text()); !units.done();) {
      const int32_t before = units.place(), unit = units.next();
      const bool is_escaped_quote = unit == '\'' && units.place() == before + 2;
      is_sound &= !is_escaped_quote && text::is_low_surrogate(unit) == wants_low;
      wants_low = text::is_surrogate(unit) && !text::is_low_surrogate(unit);
      out.put(unit);
    }
    is_sound &= !wants_low;
  });
  return is_sound && !heap.full;
}

template <class Sink>
FERRO_INLINE bool tell_token(const json::Reader& in, json::Token token, TextHeap& heap,
                             Sink& sink) {
  using json::Token;
  Bytes text = in.text();
  switch (token) {
    case Token::Object:
    case Token::Array:
      return in.depth() <= kMostDepth && sink.open(token == Token::Object);
    case Token::End:
      return sink.close(text.data[0] == '}');
    case Token::Name:
      return strict_text(in, heap, text) && is_plain_name(text) && sink.name(text);
    case Token::String: {
      if (!strict_text(in, heap, text)) return false;
      const Head head = text.size > kLongestShortString
                            ? Head(kLongString, text.size, kSizeBytes)
                            : Head(uint8_t(text.size << 2 | kShortString), 0, 0);
      return sink.scalar(head.bytes(), text);
    }
    case Token::Integer:
    case Token::Float:
      return sink.scalar(number_head(text).bytes(), {});
    case Token::Boolean:
      return sink.scalar(Head(text.data[0] == 't' ? kTrue : kFalse).bytes(), {});
    case Token::Null:
      return sink.scalar(Head(kNull).bytes(), {});
    case Token::Bad:
      break;
  }
  return false;
}

// Tells `sink` of a document's parts. Gives false unless it is one plain value, and nothing else.
template <class Sink>
FERRO_NOINLINE bool walk_json(Bytes document, TextHeap& heap, Sink& sink) {
  json::Reader in{text::JavaString(document)};
  do {
    const json::Token token = in.next();
    if (!json::is_plain(in, token) || !tell_token(in, token, heap, sink)) return false;
  } while (in.depth() > 0);
  int64_t end = in.place();
  while (end < document.size && json::Reader::is_blank(document.data[end])) ++end;
  return end == document.size;
}

}  // namespace FERRO_NAMESPACE::variant
