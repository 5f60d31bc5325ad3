// The functions of JSON text. They give null unless the first value in the text is well formed, and
// ignore whatever follows it.
#pragma once

#include "expr/json/path.cuh"
#include "expr/primitive.cuh"
#include "expr/text/lists.cuh"
#include "parse/code_point_table.cuh"

namespace FERRO_NAMESPACE {
namespace json {

// A number that is the whole document must end at a blank, and a word at what no Java name can
// hold.
FERRO_INLINE bool ends_well(JavaString document, int32_t at, Token token, Bytes name_parts) {
  if (token <= Token::String || at == document.size) return true;
  const int32_t unit = document.unit_at(at);
  if (token <= Token::Float) return Reader::is_blank(unit);
  return unit < '0' || text::CodePointTables(name_parts).take<1>().rank(unit) % 2 == 0;
}

// The value that `source` starts with. A string loses its quotes.
FERRO_NOINLINE Result rewrite(Bytes source, int32_t longest_name, Digits digits, TextHeap& heap) {
  bool is_bad = false;
  const Bytes result = text::build(heap, [&](Writer& out) {
    Reader in{JavaString(source), longest_name, true};
    const Token token = in.next();
    put_value(out, in, token,
              token == Token::String ? Escapes::None : Escapes::ControlsAndSurrogates, digits);
    is_bad = in.is_bad();
  });
  return is_bad ? Result::null() : text::checked(result);
}

// Most values are given as a view. For any other, `source` is set to where it starts.
FERRO_NOINLINE bool find_one(JavaString document, const Path& path, Bytes name_parts, Bytes& view,
                             Bytes& source) {
  Reader in(document, path.longest_name);
  Output unused(nullptr);
  return follow(path, in, in.next(), unused, [&](Token token) {
    const Bytes text = in.text();
    const bool is_string = token == Token::String;
    if (is_string ? in.has_escapes() || text.size > kLongestString
                  : is_container(token) || token == Token::Float) {
      source = document.slice(text.data - is_string - document.data, document.size);
    } else {
      view = is_string ? text : plain_text(text);
    }
    in.skip(token);
    return path.count > 0 || ends_well(document, in.place(), token, name_parts);
  });
}

FERRO_NOINLINE Result find_all(JavaString document, const Path& path, TextHeap& heap) {
  for (uint8_t* start = nullptr;;) {
    Reader in(document, path.longest_name);
    Output out(start);
    const bool found = follow(path, in, in.next(), out, [&](Token token) {
      if (path.flattens != 0) return put_flat(out, in, token, path);
      out.put_value(in, token, path.escapes, path.digits);
      return true;
    });
    if (!found) return Result::null();
    if (start != nullptr) return Bytes{start, out.size()};
    if (out.size() > INT32_MAX) return Result::failure();
    start = heap.allocate(out.room_needed());
    if (start == nullptr) return Result::null();
  }
}

FERRO_INLINE Result get(JavaString document, const Path& path, Bytes name_parts, TextHeap& heap) {
  if (path.escapes != Escapes::None) return find_all(document, path, heap);
  Bytes view{}, source{};
  if (!find_one(document, path, name_parts, view, source)) return Result::null();
  return source.size == 0 ? view : rewrite(source, path.longest_name, path.digits, heap);
}

FERRO_NOINLINE Result array_length(JavaString document) {
  Reader in(document);
  if (in.next() != Token::Array) return Result::null();
  int32_t count = 0;
  for (Token token; (token = in.next()) < Token::End; ++count) in.skip(token);
  return in.is_bad() ? Result::null() : count;
}

FERRO_NOINLINE Result object_keys(JavaString document, TextHeap& heap) {
  bool is_bad = false;
  const Bytes keys = text::build_list(heap, [&](text::ListWriter& list) {
    Reader in(document);
    if (in.next() != Token::Object) in.fail();
    for (; in.next() == Token::Name; in.skip(in.next())) {
      const auto unescape = [&](text::UnitWriter& out) {
        for (Units units(in.text()); !units.done();) out.put(units.next());
      };
      list.add(in.has_escapes() ? text::build_from_units(heap, unescape) : in.text());
    }
    is_bad = in.is_bad();
  });
  return is_bad ? Result::null() : text::checked(keys);
}

}  // namespace json

FERRO_PRIMITIVE(JsonGet, Bytes text, Bytes path, Bytes name_parts, TextHeap& heap) {
  return text::with_java_string(text, heap, [&](text::JavaString document) {
    return json::get(document, *reinterpret_cast<const json::Path*>(path.data), name_parts, heap);
  });
}

FERRO_PRIMITIVE(JsonArrayLength, Bytes text, TextHeap& heap) {
  return text::with_java_string(
      text, heap, [&](text::JavaString document) { return json::array_length(document); });
}

FERRO_PRIMITIVE(JsonObjectKeys, Bytes text, TextHeap& heap) {
  return text::with_java_string(
      text, heap, [&](text::JavaString document) { return json::object_keys(document, heap); });
}

}  // namespace FERRO_NAMESPACE
