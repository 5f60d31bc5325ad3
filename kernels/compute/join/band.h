// The build rows that can meet one or two inequalities with a probe row.
#pragma once

#include "common/types.h"

// Between two columns of the same storage. It does not hold for null.
struct InequalityView {
  ColumnView build;
  ColumnView probe;
  bool build_is_lower;
  bool is_strict;
};

// A *leader* is the build row, of a stretch of them, that meets an inequality if any does. This
// makes each stretch of `distance` rows twice as long, towards the start of its key's rows.
struct ExtendLeadersArgs {
  InequalityView inequality;
  const int32_t* group_of_row;
  const int32_t* from;
  int32_t rows;
  int32_t distance;
  int32_t* to;
};
FERRO_LAUNCHER(extend_leaders, ExtendLeadersArgs);

// Writes where in `order` each probe row's possible partners begin, and where they end. They are
// among the rows of its group, if it has one, which start at that group's offset. Those that meet
// the first inequality come first. For the second, `leaders` has those of the stretches from the
// group's start, or is null if there is none.
struct FindBandsArgs {
  InequalityView first;
  InequalityView second;
  const int32_t* groups;
  const int32_t* offsets;
  const int32_t* order;
  const int32_t* leaders;
  int32_t probe_rows;
  int32_t* bands;
};
FERRO_LAUNCHER(find_bands, FindBandsArgs);
