// Turning each probe row's group into pairs of rows, and recording which rows had a partner.
#pragma once

#include "common/types.h"

// The build rows of group `g` are `order[offsets[g]]` until `order[offsets[g + 1]]`.
struct MembersView {
  const int32_t* order;
  const int32_t* offsets;
};

// Writes `rows + 1` counts of pairs, the last 0. A row whose id is -1 counts `unmatched`.
struct CountPairsArgs {
  const int32_t* ids;
  int32_t rows;
  MembersView members;
  int32_t unmatched;
  int64_t* counts;
};
FERRO_LAUNCHER(count_pairs, CountPairsArgs);

// Writes `count` pairs from number `first` on. `starts` is the prefix sum of the counts. Each
// thread searches for its own probe row, so a key with many partners is shared among all threads.
struct ListPairsArgs {
  const int32_t* ids;
  int32_t rows;
  MembersView members;
  const int64_t* starts;
  int64_t first;
  int32_t count;
  int32_t* probe_rows;
  int32_t* build_rows;
};
FERRO_LAUNCHER(list_pairs, ListPairsArgs);

// Sets the flag at each index that is not -1.
struct MarkArgs {
  const int32_t* indices;
  int32_t count;
  uint8_t* flags;
};
FERRO_LAUNCHER(mark, MarkArgs);

struct MarkWhereArgs {
  const uint8_t* found;
  int32_t count;
  uint8_t* flags;
};
FERRO_LAUNCHER(mark_where, MarkWhereArgs);

struct NegateArgs {
  const uint8_t* flags;
  int32_t count;
  uint8_t* negated;
};
FERRO_LAUNCHER(negate, NegateArgs);
