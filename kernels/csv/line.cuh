// Where a line ends, and what kinds of bytes it holds.
#pragma once

#include "common/portable.cuh"
#include "csv/csv.h"

namespace FERRO_NAMESPACE::csv {

// Whether the byte at `at` is the last of a line's end.
FERRO_INLINE bool ends_line(const uint8_t* text, int64_t at, LineEnd end) {
  if (end.last == 0) return text[at] == '\n' || text[at] == '\r';
  return text[at] == end.last && (end.first == 0 || (at > 0 && text[at - 1] == end.first));
}

FERRO_INLINE bool is_space(uint8_t byte) { return byte <= ' '; }

struct Line {
  Bytes text;
  bool is_blank;
  bool is_ascii;
  // NUL, CR and LF all have meanings of their own to Spark's tokenizer.
  bool has_nul;
  bool has_line_break;
};

FERRO_INLINE Line read_line(const uint8_t* start, LineEnd end) {
  int32_t size = 0, breaks = 0;
  uint8_t lowest = 1, highest = 0;
  for (; !ends_line(start, size, end); ++size) {
    const uint8_t byte = start[size];
    highest = greater(highest, byte);
    lowest = lesser(lowest, byte);
    breaks += byte == '\r' || byte == '\n';
  }
  // An end of two bytes is CR and LF.
  const int overrun = end.first != 0;
  const bool is_ascii = highest < 0x80;
  return {{start, size - overrun}, is_space(highest), is_ascii, lowest == 0, breaks > overrun};
}

}  // namespace FERRO_NAMESPACE::csv
