// Finding the nested values among the leaves of a file, one level of their type at a time. A
// leaf has an *entry*, with two levels, for each value, null and empty array. Levels are not
// trusted.
#pragma once

#include "common/types.h"

// One kind of a page's levels.
struct LevelRun {
  const uint8_t* data;
  uint8_t* levels;
  // Gets whether each level is the `greatest`, unless it is null.
  uint8_t* valid;
  int32_t size;
  int32_t count;
  int32_t group;
  uint8_t greatest;
};

// Even for damaged levels, each byte of `valid` ends up 0 or 1.
struct DecodeLevels {
  const LevelRun* runs;
  int64_t count;
  int32_t* status;
};
FERRO_LAUNCHER(decode_levels, DecodeLevels);

// The levels of the innermost array or map around a field, or zeros if there is none.
struct Scope {
  uint8_t repetition;
  uint8_t definition;
};

// Marks the entries that begin an element of a scope. The outermost scope's elements are the rows.
struct MarkElements {
  const uint8_t* repetitions;
  const uint8_t* definitions;
  uint8_t* marks;
  int64_t count;
  Scope scope;
  int32_t group;
  int32_t* status;
};
FERRO_LAUNCHER(mark_elements, MarkElements);
