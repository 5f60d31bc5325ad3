// Strings as the functions see them that Spark runs on a `java.lang.String`: bad bytes are
// replaced, and a supplementary character is two units. The text stays UTF-8 here. The place
// between two such units is the middle of their four bytes, which is the only place that has a
// continuation byte.
#pragma once

#include "expr/text/writer.cuh"

namespace FERRO_NAMESPACE::text {

FERRO_INLINE bool is_continuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }
FERRO_INLINE bool is_surrogate(int32_t c) { return c >> 11 == 0xd800 >> 11; }
FERRO_INLINE bool is_low_surrogate(int32_t c) { return c >> 10 == 0xdc00 >> 10; }

FERRO_INLINE int32_t join_surrogates(int32_t high, int32_t low) {
  return 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
}

FERRO_NOINLINE Bytes repaired(Bytes text, Repair repair, TextHeap& heap) {
  if (is_valid_utf8(text)) return text;
  return build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < text.size;) out.put_code_point(next_code_point(text, at, repair));
  });
}

// Valid UTF-8.
struct JavaString {
  const uint8_t* data;
  int32_t size;

  FERRO_INLINE explicit JavaString(Bytes valid) : data(valid.data), size(valid.size) {}

  FERRO_INLINE Bytes slice(int32_t begin, int32_t end) const { return {data + begin, end - begin}; }
  FERRO_INLINE bool is_in_pair(int32_t at) const { return at < size && is_continuation(data[at]); }

  // Inside a pair, this is its low surrogate.
  FERRO_INLINE int32_t char_at(int32_t at) const {
    if (data[at] < 0x80) return data[at];
    if (is_continuation(data[at])) return 0xdc00 | (data[at] & 0xf) << 6 | (data[at + 1] & 0x3f);
    return decode_beyond_ascii(slice(at, size), Repair::Java).code_point;
  }

  FERRO_INLINE int32_t unit_at(int32_t at) const {
    const int32_t c = char_at(at);
    return c < 0x10000 ? c : 0xd800 + ((c - 0x10000) >> 10);
  }

  FERRO_INLINE int32_t after_char(int32_t at) const {
    return at + (data[at] < 0x80 ? 1 : data[at] < 0xe0 ? 2 : data[at] < 0xf0 ? 3 : 4);
  }

  FERRO_INLINE int32_t after_unit(int32_t at) const {
    return data[at] >= 0xf0 ? at + 2 : after_char(at);
  }

  FERRO_INLINE int32_t before_char(int32_t at) const {
    do --at;
    while (is_continuation(data[at]));
    return at;
  }
};

// Appends UTF-16 units as Java encodes them: a surrogate without its partner becomes `?`.
class UnitWriter {
 public:
  FERRO_INLINE explicit UnitWriter(Writer& out) : out_(out) {}

  FERRO_NOINLINE void put(int32_t unit) {
    if (high_ != 0 && is_low_surrogate(unit)) {
      out_.put_code_point(join_surrogates(high_, unit));
      high_ = 0;
      return;
    }
    finish();
    if (is_surrogate(unit) && !is_low_surrogate(unit)) {
      high_ = unit;
    } else {
      out_.put_code_point(is_surrogate(unit) ? '?' : unit);
    }
  }

  FERRO_NOINLINE void put(JavaString text, int32_t begin, int32_t end) {
    if (begin == end) return;
    if (text.is_in_pair(begin)) {
      put(text.unit_at(begin));
      begin += 2;
    }
    const int32_t whole = text.is_in_pair(end) ? end - 2 : end;
    if (begin < whole) {
      finish();
      out_.put_bytes(text.slice(begin, whole));
    }
    if (whole < end) put(text.unit_at(whole));
  }

  FERRO_INLINE void finish() {
    if (high_ != 0) out_.put('?');
    high_ = 0;
  }

 private:
  Writer& out_;
  int32_t high_ = 0;
};

// As `build`, for `write(UnitWriter&)`.
template <class Write>
FERRO_INLINE Bytes build_from_units(TextHeap& heap, Write write) {
  return build(heap, [&](Writer& out) {
    UnitWriter units(out);
    write(units);
    units.finish();
  });
}

// A view, unless it cuts a pair.
FERRO_NOINLINE Bytes java_substring(JavaString text, int32_t begin, int32_t end, TextHeap& heap) {
  if (!text.is_in_pair(begin) && !text.is_in_pair(end)) return text.slice(begin, end);
  return build_from_units(heap, [&](UnitWriter& out) { out.put(text, begin, end); });
}

// Calls `body` with the text as Java would decode it.
template <class Body>
FERRO_INLINE Result with_java_string(Bytes text, TextHeap& heap, Body body) {
  const Bytes valid = repaired(text, Repair::Java, heap);
  return is_failure(valid) ? Result::failure() : body(JavaString(valid));
}

}  // namespace FERRO_NAMESPACE::text
