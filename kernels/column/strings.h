// Between string views and contiguous bytes.
#pragma once

#include "common/types.h"

// Writes `rows + 1` sizes. A null's size, and the last, are 0.
struct StringSizesArgs {
  ColumnView strings;
  int64_t rows;
  int64_t* sizes;
};
FERRO_LAUNCHER(string_sizes, StringSizesArgs);

// Adds the size of every string that is not null to `*total`.
struct CountTextArgs {
  TableView strings;
  int64_t rows;
  int64_t* total;
};
FERRO_LAUNCHER(count_text, CountTextArgs);

// Copies each string to `bytes + offsets[i]`. The offsets rise, and may leave gaps.
struct CopyStringsArgs {
  ColumnView strings;
  int64_t rows;
  const int64_t* offsets;
  uint8_t* bytes;
  int64_t total;  // the size of `bytes`
};
FERRO_LAUNCHER(copy_strings, CopyStringsArgs);

// Views of `bytes` from each offset to the next.
struct ViewStringsArgs {
  Bytes* strings;
  int64_t rows;
  const int64_t* offsets;
  const uint8_t* bytes;
};
FERRO_LAUNCHER(view_strings, ViewStringsArgs);

struct MovedHeap {
  size_t from;
  size_t to;
  size_t bytes;
};

// Points views into heaps that have moved at the new places.
struct MoveViewsArgs {
  ColumnOut strings;
  int64_t rows;
  const MovedHeap* heaps;
  int32_t heap_count;
};
FERRO_LAUNCHER(move_views, MoveViewsArgs);
