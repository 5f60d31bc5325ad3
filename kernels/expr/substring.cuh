// SQL's `substring`. A position counts from 1, or from the end if it is negative, and the part of
// the range that lies before the start is lost.
#pragma once

#include "expr/text/utf8.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE Bytes substring_of_text(Bytes whole, int32_t position, int32_t length) {
  const int64_t start =
      position < 0 ? text::count_chars(whole) + position : greater(position - 1, 0);
  const Bytes rest = text::slice(whole, text::first_chars(whole, start).size, whole.size);
  return text::first_chars(rest, length + lesser<int64_t>(start, 0));
}

FERRO_INLINE Bytes substring_of_bytes(Bytes whole, int32_t position, int32_t length) {
  const int64_t start = position < 0 ? whole.size + position : greater(position - 1, 0);
  // Spark measures what is left in 32 bits, which overflows for the lowest position.
  const bool to_end = static_cast<int32_t>(whole.size - start) < length;
  const int64_t begin = lesser(greater<int64_t>(start, 0), whole.size);
  return text::slice(whole, begin, to_end ? whole.size : greater(start + length, begin));
}

}  // namespace FERRO_NAMESPACE
