// Between arrays and their elements as rows. Work is parallel over the elements.
#pragma once

#include "common/types.h"

// Writes the number of elements in each array, which is 0 for null.
struct CountItemsArgs {
  ColumnView arrays;
  int32_t rows;
  int64_t* counts;
};
FERRO_LAUNCHER(count_items, CountItemsArgs);

// Writes element `places[i]` of array `owners[i]`. Text stays in the arrays.
struct ReadItemsArgs {
  const Bytes* arrays;
  const int32_t* owners;
  const int32_t* places;
  int32_t count;
  ColumnOut values;
};
FERRO_LAUNCHER(read_items, ReadItemsArgs);

// The elements of `rows` arrays, in the order of the arrays that own them.
struct ItemsView {
  const int32_t* owners;
  ColumnView values;
  int32_t count;
  int32_t rows;
  // Null, or else one for each row. The values are then strings without nulls, to be joined.
  ColumnView separators;
};

// Writes the bytes that each element adds to the end of its array or string, and then a 0.
struct MeasureItemsArgs {
  ItemsView items;
  int64_t* sizes;
};
FERRO_LAUNCHER(measure_items, MeasureItemsArgs);

// Writes each row's first element and its bytes, and then `count` and 0. `item_starts` is the
// prefix sum of the elements' sizes. Sets `*too_large` if a row is, for a Java array.
struct MeasureOwnersArgs {
  ItemsView items;
  const int64_t* item_starts;
  int32_t* firsts;
  int64_t* sizes;
  uint8_t* too_large;
};
FERRO_LAUNCHER(measure_owners, MeasureOwnersArgs);

// Writes a view of each row, and all of the rows but the elements' text to a zeroed heap. It writes
// where in the heap that text belongs.
struct WriteItemsArgs {
  ItemsView items;
  const int64_t* item_starts;
  const int32_t* firsts;
  const int64_t* row_starts;
  uint8_t* heap;
  Bytes* views;
  int64_t* text_offsets;
};
FERRO_LAUNCHER(write_items, WriteItemsArgs);
