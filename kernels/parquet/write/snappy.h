// Snappy compression, a warp to a block of a page.
#pragma once

#include "common/types.h"

// So a place in a block, and any distance, takes 16 bits.
constexpr int32_t kSnappyBlockBytes = 65536;

struct SnappyBlock {
  // `kPagePadding` readable bytes follow these.
  const uint8_t* from;
  // A hash table with `1 << table_bits` entries.
  uint16_t* table;
  // Room for `size + size / 32 + 8` bytes, and then for the padding.
  uint8_t* draft;
  int32_t size;
  int32_t table_bits;
};

// Writes the elements of each block to the output, in no order and with no gaps.
struct CompressSnappyArgs {
  const SnappyBlock* blocks;
  int64_t count;
  uint8_t* output;
  // Starts as zero.
  int64_t* used;
  // Where each block starts and ends in the output.
  int64_t* places;
};
FERRO_LAUNCHER(compress_snappy, CompressSnappyArgs);
