// Functions that make a string from other strings.
#pragma once

#include "expr/text/search.cuh"

namespace FERRO_NAMESPACE::text {

// A character is trimmed if its bytes occur anywhere in `set`.
FERRO_NOINLINE Bytes trim_left(Bytes text, Bytes set) {
  int64_t at = 0;
  while (at < text.size && find(set, slice(text, at, char_end(text, at))) >= 0) {
    at = char_end(text, at);
  }
  return slice(text, at, text.size);
}

// Only a walk from the start finds the characters of invalid UTF-8 as Spark does.
FERRO_NOINLINE Bytes trim_right(Bytes text, Bytes set) {
  int64_t kept = 0;
  for (int64_t at = 0; at < text.size; at = char_end(text, at)) {
    if (find(set, slice(text, at, char_end(text, at))) < 0) kept = char_end(text, at);
  }
  return slice(text, 0, kept);
}

FERRO_INLINE Bytes trim_left_spaces(Bytes text) {
  int64_t at = 0;
  while (at < text.size && text.data[at] == ' ') ++at;
  return slice(text, at, text.size);
}

FERRO_INLINE Bytes trim_right_spaces(Bytes text) {
  while (text.size > 0 && text.data[text.size - 1] == ' ') --text.size;
  return text;
}

enum class Side { Left, Right };

// Cuts or fills `text` to `length` characters.
FERRO_NOINLINE Bytes pad(Side side, Bytes text, int32_t length, Bytes filler, TextHeap& heap) {
  const int64_t missing = length - count_chars(text);
  if (missing <= 0 || filler.size == 0) return first_chars(text, length);
  const int64_t filler_chars = count_chars(filler);
  return build(heap, [&](Writer& out) {
    if (side == Side::Right) out.put_bytes(text);
    out.put_bytes(filler, missing / filler_chars);
    out.put_bytes(first_chars(filler, missing % filler_chars));
    if (side == Side::Left) out.put_bytes(text);
  });
}

// A CHAR(`length`) as it is read: filled with spaces, but never cut.
FERRO_NOINLINE Bytes pad_char(Bytes text, int32_t length, TextHeap& heap) {
  const int64_t missing = length - count_chars(text);
  if (missing <= 0) return text;
  return build(heap, [&](Writer& out) {
    out.put_bytes(text);
    for (int64_t i = 0; i < missing; ++i) out.put(' ');
  });
}

// A VARCHAR(`length`) as it is written: only spaces may be cut.
FERRO_NOINLINE Bytes fit_varchar(Bytes text, int32_t length) {
  int64_t excess = count_chars(text) - length;
  if (excess <= 0) return text;
  for (; excess > 0 && text.data[text.size - 1] == ' '; --excess) --text.size;
  return count_chars(text) > length ? failure() : text;
}

FERRO_NOINLINE Bytes repeat(Bytes text, int32_t times, TextHeap& heap) {
  return build(heap, [&](Writer& out) { out.put_bytes(text, greater(times, 0)); });
}

FERRO_NOINLINE Bytes reverse(Bytes text, TextHeap& heap) {
  uint8_t* result = heap.allocate(text.size);
  if (result == nullptr) return {};
  for (int64_t at = 0, end; at < text.size; at = end) {
    end = char_end(text, at);
    for (int64_t i = at; i < end; ++i) result[text.size - end + i - at] = text.data[i];
  }
  return {result, text.size};
}

FERRO_NOINLINE Bytes replace(Bytes text, Bytes part, Bytes replacement, TextHeap& heap) {
  const int64_t first = part.size == 0 ? -1 : find(text, part);
  if (first < 0) return text;
  return build(heap, [&](Writer& out) {
    int64_t done = 0;
    for (int64_t at = first; at >= 0; at = find(text, part, done)) {
      out.put_bytes(slice(text, done, at));
      out.put_bytes(replacement);
      done = at + part.size;
    }
    out.put_bytes(slice(text, done, text.size));
  });
}

// A character of `from` is deleted if `to` has no partner for it, or if the partner is NUL.
FERRO_NOINLINE Bytes translate(Bytes text, Bytes from, Bytes to, TextHeap& heap) {
  return build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < text.size;) {
      const int32_t original = next_code_point(text, at);
      int32_t partner = 0;
      bool listed = false;
      for (int64_t in_from = 0, in_to = 0; in_from < from.size && !listed;) {
        partner = in_to < to.size ? next_code_point(to, in_to) : 0;
        listed = next_code_point(from, in_from) == original;
      }
      if (!listed || partner != 0) out.put_code_point(listed ? partner : original);
    }
  });
}

FERRO_INLINE int32_t first_code_point(Bytes text) {
  int64_t at = 0;
  return text.size == 0 ? 0 : next_code_point(text, at);
}

// The Latin-1 character in the lowest byte.
FERRO_NOINLINE Bytes chr(int64_t code, TextHeap& heap) {
  if (code < 0) return {};
  return build(heap, [&](Writer& out) { out.put_code_point(code & 0xff); });
}

FERRO_INLINE uint8_t hex_digit(int value) { return value < 10 ? '0' + value : 'A' + value - 10; }

FERRO_NOINLINE Bytes hex_of_bytes(Bytes bytes, TextHeap& heap) {
  return build(heap, [&](Writer& out) {
    for (int64_t i = 0; i < bytes.size; ++i) {
      out.put(hex_digit(bytes.data[i] >> 4));
      out.put(hex_digit(bytes.data[i] & 15));
    }
  });
}

FERRO_NOINLINE Bytes hex_of_integer(uint64_t value, TextHeap& heap) {
  return build(heap, [&](Writer& out) {
    for (int place = (63 - leading_zeros(value | 1)) / 4; place >= 0; --place) {
      out.put(hex_digit(value >> 4 * place & 15));
    }
  });
}

}  // namespace FERRO_NAMESPACE::text
