// Compression, a warp to a block.
#pragma once

#include "common/types.h"

// So a place in a block, and any distance, takes 16 bits.
constexpr int32_t kCodecBlockBytes = 65536;
// So many readable bytes follow each block.
constexpr int32_t kCodecPadding = 16;

constexpr int32_t kSnappyWorkspaceBytes = 84224;
constexpr int32_t kZstdWorkspaceBytes = 270336;

// Writes the compressed blocks to the output, in no order and with no gaps. No block is empty, and
// none grows beyond `size + size / 32 + 8`.
struct CompressArgs {
  const Bytes* blocks;
  int64_t count;
  bool is_zstd;
  // One for each warp.
  uint8_t* workspaces;
  int64_t warps;
  uint8_t* output;
  // Starts as zero.
  int64_t* used;
  // Where each block starts and ends in the output.
  int64_t* places;
};
FERRO_LAUNCHER(compress, CompressArgs);
