// What a row keeps from one instruction to the next, besides its registers.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

// The memory of a fold. Its steps take from the two halves in turn, so that each step's value
// outlives just the next step. `fold.cuh` has the functions.
struct FoldRoom {
  struct Half {
    uint8_t* start;
    int64_t capacity;
    int64_t used;
  };

  Half halves[2];
  int current;
  FoldRoom* outer;
  // For the folds within this one's steps, one after another.
  FoldRoom* inner;
};

struct RowState {
  // The work that the row may still do. It is heavy once this is negative.
  int64_t allowance = INT64_MAX;
  // That of the fold which is running, if any.
  FoldRoom* room = nullptr;
  FoldRoom* outermost = nullptr;
};

}  // namespace FERRO_NAMESPACE
