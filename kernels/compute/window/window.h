// Positions within the partitions of sorted rows.
#pragma once

#include "common/types.h"
#include "compute/aggregate/reduce.h"
#include "compute/sort/sort.h"

// Flags the first row, and each whose keys differ from those of the row before.
struct FindRunsArgs {
  TableView keys;
  int32_t rows;
  uint8_t* is_start;
};
FERRO_LAUNCHER(find_runs, FindRunsArgs);

// The first row of each run of equal keys.
struct Runs {
  const int32_t* starts;
  int32_t count;
};

struct WindowView {
  int32_t rows;
  Runs partitions;
  Runs peers;
};

enum class Ranking : uint8_t {
  // Int32
  RowNumber,
  Rank,
  DenseRank,
  Ntile,
  // Float64
  PercentRank,
  CumeDist,
};

struct RankArgs {
  WindowView window;
  Ranking ranking;
  int32_t buckets;
  ColumnOut out;
};
FERRO_LAUNCHER(rank, RankArgs);

// Writes the row `distance` further on if it is in the partition, and `rows + row` if not.
struct ShiftRowsArgs {
  WindowView window;
  int64_t distance;
  int32_t* indices;
};
FERRO_LAUNCHER(shift_rows, ShiftRowsArgs);

enum class EdgeKind : uint8_t {
  Unbounded,
  Rows,
  Peers,
  Value,
};

struct Edge {
  EdgeKind kind;
  int64_t distance;  // for Rows
  ColumnView value;  // for Value
};

// Writes each row's frame. It may be empty, with its end before its beginning.
struct FindFramesArgs {
  WindowView window;
  ColumnView key;  // for a Value edge
  Direction direction;
  Edge lower;
  Edge upper;
  int32_t* begins;
  int32_t* ends;
};
FERRO_LAUNCHER(find_frames, FindFramesArgs);

// Looks for each frame's nth candidate, in rows that may be only one chunk of its partition.
struct PickNthArgs {
  // The rows that count, in order.
  const int32_t* candidates;
  int32_t candidate_count;
  FramedRows framed;
  bool from_end;
  // For each frame, n less the candidates of earlier chunks; 0 once it has been found.
  int64_t* remaining;
  // The row, or `framed.rows + frame` if it is not in this chunk.
  int32_t* picks;
  // Set if any frame's is still to be found.
  uint8_t* unfinished;
};
FERRO_LAUNCHER(pick_nth, PickNthArgs);
