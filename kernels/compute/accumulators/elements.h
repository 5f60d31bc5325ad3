// Between the values that groups collect and the buffers in which Spark keeps them. Work is
// parallel over the values, so one huge group costs no more than many small ones.
#pragma once

#include "common/types.h"

enum class BufferKind : uint8_t {
  // An UnsafeRow whose one field is the array of the values.
  List,
  // For each distinct value a record: a big-endian Int32 size, then an UnsafeRow of the value and
  // its Int64 count. A size of -1 ends it.
  Tally,
  // A `QuantileSummaries`, which `summary.cuh` describes. It is read as doubles with counts.
  Summary,
};

// Writes the number of values in each of `rows` buffers, and then a 0.
struct CountElementsArgs {
  BufferKind kind;
  ColumnView buffers;
  int32_t rows;
  Storage storage;
  int64_t* counts;
};
FERRO_LAUNCHER(count_elements, CountElementsArgs);

// Writes the values of all buffers, each with the group of its buffer and, unless from a list, its
// count. `starts` is the prefix sum of the numbers of values. Text stays in the buffers.
struct ReadElementsArgs {
  BufferKind kind;
  ColumnView buffers;
  int32_t rows;
  const int32_t* buffer_ids;
  const int64_t* starts;
  int32_t elements;
  int32_t* ids;
  ColumnOut values;
  int64_t* counts;
};
FERRO_LAUNCHER(read_elements, ReadElementsArgs);

// Writes the row of each NaN, and -1 for any other float: a key that keeps NaNs apart.
struct NumberNansArgs {
  ColumnView values;
  int32_t rows;
  int32_t* keys;
};
FERRO_LAUNCHER(number_nans, NumberNansArgs);

// Values without nulls, in the order of their groups.
struct ElementsView {
  BufferKind kind;
  int32_t count;
  const int32_t* ids;
  ColumnView values;
  const int64_t* counts;  // for a tally
  int32_t groups;
  const int32_t* offsets;  // where each group starts, and `count`
};

// Writes the bytes of each element's record, or of its part of an array's tail, and then a 0.
struct MeasureElementsArgs {
  ElementsView elements;
  int64_t* sizes;
};
FERRO_LAUNCHER(measure_elements, MeasureElementsArgs);

// Writes the bytes of each group's buffer, and then a 0. Sets `*too_large` if no array can hold a
// list.
struct MeasureBuffersArgs {
  ElementsView elements;
  const int64_t* element_starts;
  int64_t* sizes;
  uint8_t* too_large;
};
FERRO_LAUNCHER(measure_buffers, MeasureBuffersArgs);

// Writes the buffers to a zeroed heap, and a view of each. Both starts are prefix sums of sizes.
struct WriteBuffersArgs {
  ElementsView elements;
  const int64_t* element_starts;
  const int64_t* buffer_starts;
  uint8_t* heap;
  Bytes* buffers;
};
FERRO_LAUNCHER(write_buffers, WriteBuffersArgs);

// Writes a view of the array in each list buffer.
struct UnwrapListsArgs {
  const Bytes* buffers;
  int32_t rows;
  Bytes* arrays;
};
FERRO_LAUNCHER(unwrap_lists, UnwrapListsArgs);

// For each group of sorted values, writes the two elements between which a percentile lies, or -1
// if it has none, and the sum of its counts. `counts_before` is the prefix sum of all counts.
struct FindPercentilesArgs {
  const int32_t* offsets;
  int32_t groups;
  const int64_t* counts_before;
  double fraction;
  // Both are the first element at which the share of the counts reaches the fraction.
  bool discrete;
  int32_t* lower;
  int32_t* higher;
  int64_t* totals;
};
FERRO_LAUNCHER(find_percentiles, FindPercentilesArgs);
