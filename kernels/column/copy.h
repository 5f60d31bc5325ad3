// Moving values between columns. Strings move as views; their bytes stay where they are.
#pragma once

#include "common/types.h"

// Writes `rows` values, and their validity if `to` has any. Both columns have the same storage.
struct CopyJob {
  ColumnView from;
  ColumnOut to;
  int64_t rows;
};

struct CopyColumnsArgs {
  const CopyJob* jobs;
  int32_t count;
  int64_t most_rows;
};
FERRO_LAUNCHER(copy_columns, CopyColumnsArgs);

// Row `i` of each `to` becomes row `indices[i]` of its `from`, or null if that is negative.
struct GatherArgs {
  const CopyJob* jobs;
  int32_t count;
  const int32_t* indices;
  int64_t rows;
};
FERRO_LAUNCHER(gather, GatherArgs);

// Row `indices[i]` of each `to` becomes row `i` of its `from`.
struct ScatterArgs {
  const CopyJob* jobs;
  int32_t count;
  const int32_t* indices;
  int64_t rows;
};
FERRO_LAUNCHER(scatter, ScatterArgs);

// Sets every value to the first bytes of `value`.
struct RepeatArgs {
  ColumnOut to;
  int64_t rows;
  __int128 value;
};
FERRO_LAUNCHER(repeat, RepeatArgs);

// `first + i * step`, wrapping, as Int32 or Int64.
struct SequenceArgs {
  ColumnOut to;
  int64_t rows;
  int64_t first;
  int64_t step;
};
FERRO_LAUNCHER(sequence, SequenceArgs);
