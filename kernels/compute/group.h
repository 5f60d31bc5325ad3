// Finding the rows that have equal keys, for aggregates and joins.
#pragma once

#include "common/types.h"

// A table with one slot for each distinct key. An empty slot holds -1.
//
// A hashed table has a power of two of slots, at most half of them full, and probes linearly. A
// direct table serves one integer key: the slot is `key - base`, and the last slot is for null.
struct Slots {
  int32_t* slots;
  int64_t count;
  int64_t base;
  bool direct;
};

// Lowers `range[0]` and raises `range[1]` to take in every value of an integer column.
struct KeyRangeArgs {
  ColumnView key;
  int32_t rows;
  int64_t* range;
};
FERRO_LAUNCHER(key_range, KeyRangeArgs);

// Fills an empty table. Writes each row's slot, and whether it is the first row with its key.
struct FindGroupsArgs {
  TableView keys;
  int32_t rows;
  Slots table;
  int32_t* slot_of_row;
  uint8_t* is_first;
};
FERRO_LAUNCHER(find_groups, FindGroupsArgs);

// Numbers the groups in the order of their first rows. Afterwards the slots, and `ids` in place of
// each row's slot, hold those numbers.
struct NumberGroupsArgs {
  const int32_t* first_rows;
  int32_t groups;
  int32_t rows;
  Slots table;
  int32_t* ids;
};
FERRO_LAUNCHER(number_groups, NumberGroupsArgs);

// Writes the group that has each row's key, or -1, and whether there is one. A null matches
// nothing.
struct LookUpArgs {
  TableView keys;
  int32_t rows;
  Slots table;
  TableView group_keys;
  int32_t* ids;
  uint8_t* found;
};
FERRO_LAUNCHER(look_up, LookUpArgs);
