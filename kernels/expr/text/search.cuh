// Finding one string in another, and LIKE.
#pragma once

#include "expr/text/writer.cuh"
#include "expr/watch.cuh"

namespace FERRO_NAMESPACE::text {

FERRO_INLINE bool matches_at(Bytes text, int64_t at, Bytes part) {
  if (at < 0 || at + part.size > text.size) return false;
  for (int64_t i = 0; i < part.size; ++i) {
    if (text.data[at + i] != part.data[i]) return false;
  }
  return true;
}

// Looking for a short part takes no longer than reading the text, and is not worth watching.
FERRO_INLINE bool gives_up(Watch& watch, Bytes part) {
  return part.size > 64 && watch.stops(part.size);
}

// The first byte offset of `part`, looking from `at` in the direction `step`, or -1.
FERRO_NOINLINE int64_t find(Bytes text, Bytes part, Watch& watch, int64_t at = 0, int step = 1) {
  for (; at >= 0 && at + part.size <= text.size && !gives_up(watch, part); at += step) {
    if (matches_at(text, at, part)) return at;
  }
  return -1;
}

// Positions count characters from 1, and 0 is none. An empty `part` is at 1, whatever the start.
FERRO_NOINLINE int32_t locate(int32_t start, Bytes part, Bytes text, Watch& watch) {
  if (start <= 0) return 0;
  if (part.size == 0) return 1;
  const uint8_t first = part.data[0];
  int32_t position = 1;
  for (int64_t at = 0; at < text.size; at = char_end(text, at), ++position) {
    if (text.data[at] != first || position < start) continue;
    if (matches_at(text, at, part) || gives_up(watch, part)) return position;
  }
  return 0;
}

// Occurrences of the delimiter may overlap.
FERRO_NOINLINE Bytes substring_index(Bytes text, Bytes delimiter, int32_t count, Watch& watch) {
  if (delimiter.size == 0 || count == 0) return {};
  if (count == INT32_MIN) return failure();  // Spark negates it, and sizes an array by the result.
  const int step = count > 0 ? 1 : -1;
  int64_t at = count > 0 ? -1 : text.size - delimiter.size + 1;
  for (; count != 0; count -= step) {
    at = find(text, delimiter, watch, at + step, step);
    if (at < 0) return text;
  }
  return step > 0 ? slice(text, 0, at) : slice(text, at + delimiter.size, text.size);
}

// The escape character may only come before a wildcard or itself.
FERRO_NOINLINE bool is_like_pattern(Bytes pattern, int32_t escape) {
  for (int64_t at = 0; at < pattern.size;) {
    if (next_code_point(pattern, at) != escape) continue;
    if (at == pattern.size) return false;
    const int32_t escaped = next_code_point(pattern, at);
    if (escaped != '%' && escaped != '_' && escaped != escape) return false;
  }
  return true;
}

// `pattern` must pass `is_like_pattern`. After a mismatch it is enough to let the latest `%` take
// one more character, so the time is at most the product of the two lengths.
FERRO_NOINLINE bool like(Bytes text, Bytes pattern, int32_t escape, Watch& watch) {
  int64_t in_text = 0, in_pattern = 0;
  int64_t retry_text = 0, retry_pattern = -1;
  while (in_text < text.size || in_pattern < pattern.size) {
    if (in_pattern < pattern.size) {
      int32_t wanted = next_code_point(pattern, in_pattern);
      const bool escaped = wanted == escape;
      if (escaped) wanted = next_code_point(pattern, in_pattern);
      if (!escaped && wanted == '%') {
        if (in_pattern == pattern.size) return true;
        retry_text = in_text;
        retry_pattern = in_pattern;
        continue;
      }
      if (in_text == text.size) return false;
      if (next_code_point(text, in_text) == wanted || (!escaped && wanted == '_')) continue;
    }
    if (retry_pattern < 0 || gives_up(watch, pattern)) return false;
    next_code_point(text, retry_text);
    in_text = retry_text;
    in_pattern = retry_pattern;
  }
  return true;
}

}  // namespace FERRO_NAMESPACE::text
