// Taking nested values apart into the leaves of a file, one level of their type at a time.
#pragma once

#include "common/types.h"

// The entries of a field at any depth. Where the field or one around it is null or empty, so that
// the entry has no value, only the levels say which.
struct EntryList {
  ColumnView values;
  const uint8_t* definitions;
  // Null outside all arrays and maps.
  const uint8_t* repetitions;
  int64_t count;
};

// Which part of a nested value to take.
enum class Descent : uint8_t {
  Field,
  // Field 0 of a variant is its value, and field 1 its metadata.
  VariantField,
  Elements,
  Keys,
  Values,
};

// Writes how many entries each array or map becomes, and then a 0.
struct CountEntriesArgs {
  EntryList parent;
  Descent descent;
  int64_t* counts;
};
FERRO_LAUNCHER(count_entries, CountEntriesArgs);

// Writes the `count` entries of a child. Sets `stray_null` if one that is not `optional` is null.
struct DescendArgs {
  EntryList parent;
  Descent descent;
  // For a field: its position, and how many its struct has.
  int32_t field;
  int32_t fields;
  // For the others: the prefix sums of `count_entries`, and the level of each element but the
  // first.
  const int64_t* offsets;
  uint8_t repetition;
  bool optional;
  int64_t count;
  ColumnOut values;
  uint8_t* definitions;
  // Not written for a field, which has its struct's.
  uint8_t* repetitions;
  int32_t* stray_null;
};
FERRO_LAUNCHER(descend, DescendArgs);

// From the first entry of each row in a parent, to that in its child. A null `from` is 0, 1, 2...
struct MoveStartsArgs {
  const int32_t* from;
  const int64_t* offsets;
  int32_t* to;
  int64_t count;
};
FERRO_LAUNCHER(move_starts, MoveStartsArgs);
