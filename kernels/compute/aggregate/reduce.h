// Reductions over groups and window frames.
#pragma once

#include "common/types.h"
#include "compute/join/join.h"

enum class Fold : uint8_t {
  // Counts the rows where `inputs[0]` is valid. `out[0]` is Int64.
  Count,
  // Adds up Int64 counts.
  SumCounts,
  // An exact total is `low + high * 2^128`, with both parts signed. `inputs[0]` is `low`, of any
  // integer
  // storage, and `out[0]` is Int128. `inputs[1]` and `out[1]` are `high`; each may have no values.
  ExactSum,
  FloatSum,
  // Of an Int64 column.
  BitOr,
  BitXor,
  // These pick a row. `out[0]` is its Int32 index, or -1 if `inputs[0]` has no valid row.
  Min,
  Max,
  // The same, but of equal values they pick the last.
  LastMin,
  LastMax,
  First,
  Last,
  // `out` is the count, mean and sum of squared deviations: of `inputs[0]`, or of three such
  // columns.
  Moments,
  MergeMoments,
};

struct Reducer {
  Fold fold;
  ColumnView inputs[3];
  ColumnOut out[3];
};

// A reduction of some rows. All zeros is that of none.
struct Partial {
  uint64_t words[4];
};

struct ReduceJob {
  Reducer reducer;
  // Zeroed. The first `words` words of a Partial, for each copy of each group.
  uint64_t* partials;
  int32_t words;
  int64_t rows;
};

constexpr int32_t kBlockWords = 6144;

// Reduces with atomics, for any fold but the moments. Neighbouring rows update different copies of
// their group's state, so a few groups do not make threads queue. `copies` is a power of two.
struct ReduceGroupsArgs {
  // `count` jobs over the rows, then the same jobs over the groups.
  const ReduceJob* jobs;
  int32_t count;
  const int32_t* ids;
  int32_t rows;
  int32_t groups;
  int32_t copies;
  // Each block of threads first reduces its rows in shared memory, where all copies of all groups
  // must fit in `kBlockWords`.
  bool in_blocks;
};
FERRO_LAUNCHER(reduce_groups, ReduceGroupsArgs);

// Rows, each with its group.
struct GroupedRows {
  const int32_t* ids;
  MembersView members;
  int32_t rows;
  int32_t groups;
};

// Reduces each group's rows in their order, as Spark does, so that moments match it to the bit in
// all but large groups.
struct ReduceInOrderArgs {
  Reducer reducer;
  GroupedRows grouped;
  Partial* spare;  // one for each row
};
FERRO_LAUNCHER(reduce_in_order, ReduceInOrderArgs);

// Frame `i` has the rows from `begins[i]` until `ends[i]`.
struct FramedRows {
  int32_t rows;
  int32_t frames;
  const int32_t* begins;
  const int32_t* ends;
};

// Frames are reduced through a tree with so many children to a node.
constexpr int32_t kFanOut = 4;

struct ReduceFramesArgs {
  Reducer reducer;
  FramedRows framed;
  Partial* tree;  // rows / (kFanOut - 1)
};
FERRO_LAUNCHER(reduce_frames, ReduceFramesArgs);

// Narrows exact totals to `out`. One outside `least..=most` becomes null.
struct NarrowSumsArgs {
  ColumnView low;
  const int64_t* high;  // may be null
  int32_t rows;
  __int128 least;
  __int128 most;
  bool wrap;  // no total counts as outside
  ColumnOut out;
  uint8_t* overflowed;  // whether each was outside; may be null
};
FERRO_LAUNCHER(narrow_sums, NarrowSumsArgs);
