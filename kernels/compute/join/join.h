// Turning each probe row's group into pairs of rows, and recording which rows had a partner.
#pragma once

#include "common/types.h"

// The build rows of group `g` are `order[offsets[g]]` until `order[offsets[g + 1]]`. If both
// are null, its one row is `g`.
struct MembersView {
  const int32_t* order;
  const int32_t* offsets;
};

// A probe row's verdict is twice the rank of the pair that settles it, plus one if that is a match
// and not a failure.
constexpr int64_t kUnsettled = 0x7fffffffffffffff;

// Writes `rows + 1` counts of pairs, the last 0: of each row's partners, those from number `skip`
// until `end`. A row whose id is -1 counts `unmatched`, and one that has a verdict none.
struct CountPairsArgs {
  const int32_t* ids;
  int32_t rows;
  MembersView members;
  int32_t skip;
  int32_t end;
  int32_t unmatched;
  const int64_t* verdicts;  // may be null
  int64_t* counts;
};
FERRO_LAUNCHER(count_pairs, CountPairsArgs);

// Writes `count` pairs from number `first` on. `starts` is the prefix sum of the counts. Each
// thread searches for its own probe row, so a key with many partners is shared among all threads.
struct ListPairsArgs {
  const int32_t* ids;
  int32_t rows;
  MembersView members;
  int32_t skip;
  bool last_first;  // whether partners are numbered from the end of their group
  const int64_t* starts;
  int64_t first;
  int32_t count;
  int32_t* probe_rows;
  int32_t* build_rows;
};
FERRO_LAUNCHER(list_pairs, ListPairsArgs);

// Lowers the verdicts of the probe rows of `count` pairs, which rank from `first_rank` on. An
// outcome is whether the pair matches. With `may_fail`, a null one is a failure.
struct SettleArgs {
  const int32_t* probe_rows;
  ColumnView outcomes;
  bool may_fail;
  int32_t count;
  int64_t first_rank;
  int64_t* verdicts;
};
FERRO_LAUNCHER(settle, SettleArgs);

// Flags the verdicts that are matches, or else those that are failures.
struct ReadVerdictsArgs {
  const int64_t* verdicts;
  int32_t rows;
  bool matches;
  uint8_t* flags;
};
FERRO_LAUNCHER(read_verdicts, ReadVerdictsArgs);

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
