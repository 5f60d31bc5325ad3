// Functions that make a string from other strings.
#pragma once

#include "expr/substring.cuh"
#include "expr/text/search.cuh"

namespace FERRO_NAMESPACE::text {

// A character is trimmed if its bytes occur anywhere in `set`.
FERRO_NOINLINE Bytes trim_left(Bytes text, Bytes set, Watch& watch) {
  int64_t at = 0;
  while (at < text.size && find(set, slice(text, at, char_end(text, at)), watch) >= 0 &&
         !watch.stops(set.size)) {
    at = char_end(text, at);
  }
  return slice(text, at, text.size);
}

// Only a walk from the start finds the characters of invalid UTF-8 as Spark does.
FERRO_NOINLINE Bytes trim_right(Bytes text, Bytes set, Watch& watch) {
  int64_t kept = 0;
  for (int64_t at = 0; at < text.size && !watch.stops(set.size); at = char_end(text, at)) {
    if (find(set, slice(text, at, char_end(text, at)), watch) < 0) kept = char_end(text, at);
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

FERRO_NOINLINE Bytes replace(Bytes text, Bytes part, Bytes replacement, TextHeap& heap,
                             Watch& watch) {
  const int64_t first = part.size == 0 ? -1 : find(text, part, watch);
  if (first < 0) return text;
  return build(heap, [&](Writer& out) {
    int64_t done = 0;
    for (int64_t at = first; at >= 0; at = find(text, part, watch, done)) {
      out.put_bytes(slice(text, done, at));
      out.put_bytes(replacement);
      done = at + part.size;
    }
    // A search that was cut short would leave more text than was measured.
    if (!watch.has_stopped()) out.put_bytes(slice(text, done, text.size));
  });
}

// A character of `from` is deleted if `to` has no partner for it, or if the partner is NUL.
FERRO_NOINLINE Bytes translate(Bytes text, Bytes from, Bytes to, TextHeap& heap, Watch& watch) {
  return build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < text.size && !watch.stops(from.size);) {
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

// A negative length stands for that of the replacement. Positions wrap around, as Java's do.
FERRO_NOINLINE Bytes overlay(Bytes whole, Bytes replacement, int64_t position, int64_t length,
                             bool is_text, TextHeap& heap) {
  const auto part = [&](int32_t from, int32_t count) {
    return is_text ? substring_of_text(whole, from, count) : substring_of_bytes(whole, from, count);
  };
  if (length < 0) length = is_text ? count_chars(replacement) : replacement.size;
  const Bytes before = part(1, position - 1);
  const Bytes after = part(position + length, INT32_MAX);
  return build(heap, [&](Writer& out) {
    out.put_bytes(before);
    out.put_bytes(replacement);
    out.put_bytes(after);
  });
}

FERRO_NOINLINE Bytes pad_bytes(Side side, Bytes bytes, int64_t size, Bytes filler, TextHeap& heap) {
  const int64_t missing = size - bytes.size;
  if (missing <= 0 || filler.size == 0) return substring_of_bytes(bytes, 1, size);
  return build(heap, [&](Writer& out) {
    if (side == Side::Right) out.put_bytes(bytes);
    out.put_bytes(filler, missing / filler.size);
    out.put_bytes(slice(filler, 0, missing % filler.size));
    if (side == Side::Left) out.put_bytes(bytes);
  });
}

}  // namespace FERRO_NAMESPACE::text
