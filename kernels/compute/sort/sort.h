// Sorting rows by their keys, and by small integer ids.
#pragma once

#include "common/types.h"

struct Direction {
  bool descending;
  bool nulls_first;
};

// What is moved while sorting: a row, and enough of its first key to settle most comparisons.
struct alignas(16) SortItem {
  uint64_t prefix;
  int32_t row;
};

// Writes the rows in the keys' order. Equal rows keep theirs. There is at least one key.
struct SortRowsArgs {
  TableView keys;
  const Direction* directions;
  int32_t rows;
  SortItem* items;
  int32_t* order;
  Scratch scratch;
};
FERRO_LAUNCHER(sort_rows, SortRowsArgs);

// Writes the rows in the order of their ids, which are below `id_count`, and `id_count + 1` offsets
// that say where each id's rows start. Rows of one id keep their order.
struct SortByIdArgs {
  const int32_t* ids;
  int32_t rows;
  int32_t id_count;
  int32_t* order;
  int32_t* offsets;
  int32_t* spare;  // two values for each row
  Scratch scratch;
};
FERRO_LAUNCHER(sort_by_id, SortByIdArgs);
