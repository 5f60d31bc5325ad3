// Taking JSON apart by a schema, and putting it together. The plugin composes `from_json`,
// `json_tuple` and `to_json` of these. A *value* is the text of one, in a document that
// `JsonDocument` has passed. Whatever is malformed or of another kind than expected is left to
// Spark, which has many rules for it.
#pragma once

#include "expr/json/primitives.cuh"

namespace FERRO_NAMESPACE {
namespace json {

// Far within Jackson's limits, which differ between its versions.
constexpr int kPlainDepth = 200, kPlainDigits = 100, kPlainExponentBytes = 4;

// Where a part lies within its object or array. A null or missing one has no size.
struct Place {
  int32_t begin;
  int32_t size;
};

FERRO_INLINE bool is_plain(const Reader& in, Token token) {
  const Bytes text = in.text();
  if (token == Token::Name || token == Token::String) {
    for (int64_t at = 0; at < text.size; ++at) {
      if (text.data[at] < ' ') return false;
    }
  } else if (token == Token::Integer || token == Token::Float) {
    for (int64_t at = 0; at < text.size - 1 - kPlainExponentBytes; ++at) {
      if ((text.data[at] | ' ') == 'e') return false;
    }
    return text.size <= kPlainDigits;
  }
  return token != Token::Bad && in.depth() <= kPlainDepth;
}

// The names and values of an object, or the elements of an array. Since its text is known to be
// sound, this looks only for where each ends, which is far cheaper than a `Reader`.
class Parts {
 public:
  FERRO_INLINE explicit Parts(Bytes container) : text_(container.data) {}

  // Goes to the next one, if there is any.
  FERRO_INLINE bool advance() {
    while (is_between(text_[at_])) ++at_;
    if (closes(text_[at_])) return false;
    begin_ = at_;
    has_escapes_ = false;
    int depth = 0;
    do {
      const uint8_t c = text_[at_++];
      if (c == '"' || c == '\'') pass_string(c);
      depth += opens(c) - closes(c);
    } while (depth > 0 || !(is_between(text_[at_]) || closes(text_[at_])));
    return true;
  }

  FERRO_INLINE Place place() const { return {begin_, text_[begin_] == 'n' ? 0 : at_ - begin_}; }
  // Of a name.
  FERRO_INLINE Bytes content() const { return {text_ + begin_ + 1, at_ - begin_ - 2}; }
  FERRO_INLINE bool has_escapes() const { return has_escapes_; }

 private:
  static FERRO_INLINE bool is_between(uint8_t c) { return c <= ' ' || c == ',' || c == ':'; }
  static FERRO_INLINE bool opens(uint8_t c) { return c == '{' || c == '['; }
  static FERRO_INLINE bool closes(uint8_t c) { return c == '}' || c == ']'; }

  FERRO_INLINE void pass_string(uint8_t quote) {
    for (uint8_t c; (c = text_[at_++]) != quote;) {
      at_ += c == '\\';
      has_escapes_ |= c == '\\';
    }
  }

  const uint8_t* const text_;
  int32_t begin_ = 0, at_ = 1;
  bool has_escapes_ = false;
};

FERRO_NOINLINE bool is_escaped_form(Bytes content, Bytes name) {
  Units theirs(content), ours(name);
  while (!theirs.done()) {
    if (theirs.next() != ours.next_verbatim()) return false;
  }
  return ours.done();
}

// The search starts at `from`, since most documents have their fields in the schema's order.
FERRO_INLINE int32_t find_name(const Parts& in, const nested::Array& names, int32_t from) {
  for (int32_t step = 0; step < names.count(); ++step) {
    const int32_t at = from + step < names.count() ? from + step : from + step - names.count();
    const Bytes name = names[at].bytes;
    if (in.has_escapes() ? is_escaped_form(in.content(), name) : equal_bytes(in.content(), name)) {
      return at;
    }
  }
  return -1;
}

FERRO_INLINE Bytes bytes_of(const Place* places, int64_t count) {
  return {reinterpret_cast<const uint8_t*>(places), count * int64_t{sizeof(Place)}};
}

}  // namespace json

FERRO_PRIMITIVE(JsonDocument, Bytes text) {
  if (text.size > json::kLongestString || !text::is_valid_utf8(text)) return Result::odd();
  json::Reader in{text::JavaString(text)};
  if (!json::is_container(in.next())) return Result::odd();
  const int32_t begin = in.place() - 1;
  while (in.depth() > 0) {
    if (!json::is_plain(in, in.next())) return Result::odd();
  }
  return text::slice(text, begin, in.place());
}

FERRO_PRIMITIVE(JsonFields, Bytes value, Bytes wanted, TextHeap& heap, Watch& watch) {
  if (value.data[0] != '{') return Result::odd();
  json::Parts in(value);
  const nested::Array names(wanted, Storage::Bytes);
  json::Place* const places = heap.allocate_array<json::Place>(names.count());
  if (heap.full) return Result::null();
  for (int32_t at = 0; at < names.count(); ++at) places[at] = {};
  for (int32_t next = 0; in.advance() && !watch.stops(names.count());) {
    const int32_t at = json::find_name(in, names, next);
    in.advance();
    if (at < 0) continue;
    if (places[at].begin != 0) return Result::odd();
    places[at] = in.place();
    next = at + 1;
  }
  return json::bytes_of(places, names.count());
}

FERRO_PRIMITIVE(JsonItems, Bytes value, bool of_object, TextHeap& heap) {
  if (value.data[0] != (of_object ? '{' : '[')) return Result::odd();
  for (json::Place* places = nullptr;;) {
    int64_t count = 0;
    for (json::Parts in(value); in.advance(); ++count) {
      if (places != nullptr) places[count] = in.place();
    }
    if (places != nullptr || count == 0) return json::bytes_of(places, count);
    places = heap.allocate_array<json::Place>(count);
    if (heap.full) return Result::null();
  }
}

FERRO_PRIMITIVE(JsonPart, Bytes value, Bytes places, int64_t index) {
  const json::Place place = reinterpret_cast<const json::Place*>(places.data)[index];
  return place.size == 0 ? Result::null() : Result(Bytes{value.data + place.begin, place.size});
}

FERRO_PRIMITIVE(JsonText, Bytes value, Digits digits, TextHeap& heap) {
  const uint8_t first = value.data[0];
  const bool is_string = first == '"' || first == '\'',
             is_number = first == '-' || text::is_digit(first);
  bool is_verbatim = is_string || is_number;
  for (int64_t at = 1; is_verbatim && at < value.size; ++at) {
    is_verbatim = is_string ? value.data[at] != '\\' : text::is_digit(value.data[at]);
  }
  if (is_verbatim && is_string) return text::slice(value, 1, value.size - 1);
  if (is_verbatim && first == '-' && value.data[1] == '0') return Result::odd();
  if (is_verbatim || first == 't' || first == 'f') return value;
  const Result written = json::rewrite(value, json::kLongestName, digits, heap);
  const bool is_sound =
      written.outcome == Outcome::Valid && text::is_valid_utf8(written.value.bytes);
  return is_sound ? written : Result::odd();
}

FERRO_PRIMITIVE(JsonQuote, Bytes valid, TextHeap& heap) {
  return text::checked(text::build(heap, [&](text::Writer& out) { json::put_quoted(out, valid); }));
}

}  // namespace FERRO_NAMESPACE
