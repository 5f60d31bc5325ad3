// SQL's `substring`. A position counts from 1, or from the end if it is negative, and the part of
// the range that lies before the start is lost.
#pragma once

#include "parse/utf8.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE Bytes substring_of_text(Bytes whole, int32_t position, int32_t length) {
  const int64_t start =
      position < 0 ? text::count_chars(whole) + position : greater(position - 1, 0);
  const Bytes rest = text::slice(whole, text::first_chars(whole, start).size, whole.size);
  return text::first_chars(rest, length + lesser<int64_t>(start, 0));
}

FERRO_INLINE Bytes substring_of_bytes(Bytes whole, int32_t position, int32_t length) {
  const int64_t start = position < 0 ? whole.size + position : greater(position - 1, 0);
  const int64_t begin = lesser(greater<int64_t>(start, 0), whole.size);
  return text::slice(whole, begin, lesser(greater(start + length, begin), whole.size));
}

}  // namespace FERRO_NAMESPACE
