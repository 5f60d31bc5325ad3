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

FERRO_INLINE Reader read_value(Bytes value) {
  return Reader(JavaString(value), kLongestName, true);
}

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

// Goes to the end of the name or the value that starts with the last token.
FERRO_INLINE Place pass(Reader& in, Token token, Bytes whole) {
  const bool is_quoted = token == Token::Name || token == Token::String;
  const int32_t begin = in.text().data - is_quoted - whole.data;
  in.skip(token);
  return {begin, token == Token::Null ? 0 : in.place() - begin};
}

FERRO_NOINLINE bool is_escaped_form(Bytes content, Bytes name) {
  Units theirs(content), ours(name);
  while (!theirs.done()) {
    if (theirs.next() != ours.next_verbatim()) return false;
  }
  return ours.done();
}

// The search starts at `from`, since most documents have their fields in the schema's order.
FERRO_INLINE int32_t find_name(const Reader& in, const nested::Array& names, int32_t from) {
  for (int32_t step = 0; step < names.count(); ++step) {
    const int32_t at = from + step < names.count() ? from + step : from + step - names.count();
    const Bytes name = names[at].bytes;
    if (in.has_escapes() ? is_escaped_form(in.text(), name) : equal_bytes(in.text(), name)) {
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
  json::Reader in = json::read_value(value);
  if (in.next() != json::Token::Object) return Result::odd();
  const nested::Array names(wanted, Storage::Bytes);
  json::Place* const places = heap.allocate_array<json::Place>(names.count());
  if (heap.full) return Result::null();
  for (int32_t at = 0; at < names.count(); ++at) places[at] = {};
  for (int32_t next = 0; in.next() == json::Token::Name && !watch.stops(names.count());) {
    const int32_t at = json::find_name(in, names, next);
    const json::Place place = json::pass(in, in.next(), value);
    if (at < 0) continue;
    if (places[at].begin != 0) return Result::odd();
    places[at] = place;
    next = at + 1;
  }
  return json::bytes_of(places, names.count());
}

FERRO_PRIMITIVE(JsonItems, Bytes value, bool of_object, TextHeap& heap) {
  for (json::Place* places = nullptr;;) {
    json::Reader in = json::read_value(value);
    if (in.next() != (of_object ? json::Token::Object : json::Token::Array)) return Result::odd();
    int64_t count = 0;
    for (json::Token token; (token = in.next()) < json::Token::End; ++count) {
      const json::Place place = json::pass(in, token, value);
      if (places != nullptr) places[count] = place;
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
  json::Reader in = json::read_value(value);
  const json::Token token = in.next();
  if (token == json::Token::String ? !in.has_escapes() : token == json::Token::Boolean) {
    return in.text();
  }
  if (token == json::Token::Integer)
    return value.data[0] == '-' && value.data[1] == '0' ? Result::odd() : value;
  const Result written = json::rewrite(value, json::kLongestName, digits, heap);
  const bool is_sound =
      written.outcome == Outcome::Valid && text::is_valid_utf8(written.value.bytes);
  return is_sound ? written : Result::odd();
}

FERRO_PRIMITIVE(JsonQuote, Bytes valid, TextHeap& heap) {
  return text::checked(text::build(heap, [&](text::Writer& out) { json::put_quoted(out, valid); }));
}

}  // namespace FERRO_NAMESPACE
