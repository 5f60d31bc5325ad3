// Values on their way to or from another process.
#pragma once

#include "common/types.h"

// Copies `rows` values that are not text, but not their validity. A null's value becomes 0, and a
// boolean 0 or 1. Sets `*has_nulls`, unless that is null, if a row is.
struct CopyCleanArgs {
  ColumnView from;
  ColumnOut to;
  int64_t rows;
  bool is_boolean;
  uint8_t* has_nulls;
};
FERRO_LAUNCHER(copy_clean, CopyCleanArgs);

// Between a byte for each flag and Arrow's bitmaps, in which the lowest bit comes first.
struct PackBitsArgs {
  const uint8_t* flags;
  int64_t rows;
  uint8_t* bits;
};
FERRO_LAUNCHER(pack_bits, PackBitsArgs);

struct UnpackBitsArgs {
  const uint8_t* bits;
  int64_t first_bit;
  int64_t rows;
  uint8_t* flags;
};
FERRO_LAUNCHER(unpack_bits, UnpackBitsArgs);
