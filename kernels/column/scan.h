// Device-wide prefix sums and selection.
#pragma once

#include "common/types.h"

// Replaces each value by the sum of those before it.
struct PrefixSumArgs {
  int64_t* values;
  int32_t count;
  Scratch scratch;
};
FERRO_LAUNCHER(prefix_sum, PrefixSumArgs);

// Writes, in order, the rows whose boolean is true and not null, and how many there are.
struct SelectArgs {
  ColumnView mask;
  int32_t rows;
  int32_t* indices;
  int32_t* selected;
  Scratch scratch;
};
FERRO_LAUNCHER(select, SelectArgs);

// Sets `flags[index / block_rows]` for each index that is not -1.
struct MarkBlocksArgs {
  const int32_t* indices;
  int32_t count;
  int32_t block_rows;
  uint8_t* flags;
};
FERRO_LAUNCHER(mark_blocks, MarkBlocksArgs);
