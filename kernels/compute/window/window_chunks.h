// Window functions over one partition that lies in many chunks. A *position* counts rows from the
// start of the partition.
#pragma once

#include "common/types.h"
#include "compute/window/window.h"

// Adds to each of `rows` positions the number of rows in `chunk` that sort before the same row of
// `bounds` or, with `inclusive`, not after it.
struct CountBeforeArgs {
  TableView bounds;
  int32_t rows;
  TableView chunk;
  int32_t chunk_rows;
  const Direction* directions;
  bool inclusive;
  int64_t* positions;
};
FERRO_LAUNCHER(count_before, CountBeforeArgs);

enum class FramePart : uint8_t {
  Whole,
  FirstRow,
  LastRow,
};

// Writes where that part of each frame lies in the chunk at position `chunk_start`.
struct ClipFramesArgs {
  const int64_t* frame_begins;
  const int64_t* frame_ends;
  int32_t frames;
  FramePart part;
  int64_t partition_size;
  int64_t chunk_start;
  int32_t chunk_rows;
  int32_t* begins;
  int32_t* ends;
};
FERRO_LAUNCHER(clip_frames, ClipFramesArgs);

// Writes `rows + 1` numbers: 1 for a row that is the first of its peers, and 0 for others and last.
struct FlagFirstPeersArgs {
  const int64_t* peers_begins;
  int64_t start;
  int32_t rows;
  int64_t* flags;
};
FERRO_LAUNCHER(flag_first_peers, FlagFirstPeersArgs);

// Ranks the rows from position `start` on. `first_peers` is the prefix sum of those flags.
struct RankChunkArgs {
  int64_t start;
  int32_t rows;
  int64_t partition_size;
  const int64_t* peers_begins;
  const int64_t* peers_ends;
  const int64_t* first_peers;
  int64_t dense_rank_before;
  Ranking ranking;
  int32_t buckets;
  ColumnOut out;
};
FERRO_LAUNCHER(rank_chunk, RankChunkArgs);
