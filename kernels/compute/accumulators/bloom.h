// Building Spark's bloom filters.
#pragma once

#include "common/types.h"

// Adds the Int64 values of `input`, or the filters in it if its storage is Bytes, to a serialized
// filter of `words` words that is aligned to 4. Sets `*any` if that sets a bit.
struct FillBloomFilterArgs {
  ColumnView input;
  int32_t rows;
  int32_t hashes;
  int64_t words;
  uint8_t* filter;
  uint8_t* any;
};
FERRO_LAUNCHER(fill_bloom_filter, FillBloomFilterArgs);
