// Giving each row a number of times.
#pragma once

#include "common/types.h"

// Writes `rows + 1` counts, for a prefix sum. One that is null or negative, and the last, are 0.
struct CountRepeatsArgs {
  ColumnView counts;
  int32_t rows;
  int64_t* starts;
};
FERRO_LAUNCHER(count_repeats, CountRepeatsArgs);

// For `count` output rows from `first` on: the input row, and which of its copies this is.
struct ListRepeatsArgs {
  const int64_t* starts;
  int32_t rows;
  int64_t first;
  int32_t count;
  int32_t* sources;
  int32_t* copies;
};
FERRO_LAUNCHER(list_repeats, ListRepeatsArgs);
