// JSON as the parts of a variant. Unlike `from_json`, `parse_json` takes only strict JSON.
#pragma once

#include "expr/json/parts.cuh"
#include "expr/variant/builder.cuh"

namespace FERRO_NAMESPACE::variant {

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
  const bool is_integer = scale < 0 && value == static_cast<int64_t>(value);
  return is_integer ? integer_head(value) : decimal_head(value, greater(scale, 0));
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
    case Token::String:
      return strict_text(in, heap, text) && sink.scalar(string_head(text.size).bytes(), text);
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
