// Two ways to reduce rows without atomics. A zeroed `State` is that of no rows, and a `Folder` has
//
//   State add_row(const State&, int32_t row);
//   State combine(const State&, const State&);
//   void write(const State&, int64_t at);
#pragma once

#include "common/values.cuh"
#include "compute/aggregate/reduce.h"

namespace FERRO_NAMESPACE {

// Reduces each group's rows in their order, in runs that are then combined in order. `spare` has a
// state for each row.
template <class Folder, class State>
int fold_in_order(void* stream, const Folder folder, const GroupedRows grouped, State* spare) {
  constexpr int32_t kRun = 1024;
  const MembersView members = grouped.members;
  FERRO_TRY(for_each(stream, grouped.rows, [=] FERRO_DEVICE(int64_t start) {
    const int32_t group = grouped.ids[members.order[start]];
    if ((start - members.offsets[group]) % kRun != 0) return;
    State run{};
    for (int64_t i = start; i < lesser<int64_t>(start + kRun, members.offsets[group + 1]); ++i) {
      run = folder.add_row(run, members.order[i]);
    }
    spare[start] = run;
  }));
  return for_each(stream, grouped.groups, [=] FERRO_DEVICE(int64_t group) {
    State total{};
    for (int64_t start = members.offsets[group]; start < members.offsets[group + 1];
         start += kRun) {
      total = folder.combine(total, spare[start]);
    }
    folder.write(total, group);
  });
}

// A level of the tree, or the rows themselves if `level` is null.
template <class Folder, class State>
FERRO_INLINE State add_node(const Folder& folder, const State& so_far, const State* level,
                            int32_t node) {
  return level ? folder.combine(so_far, level[node]) : folder.add_row(so_far, node);
}

// Reduces each frame through a tree, so the cost does not depend on the frame's kind. `tree` has
// `rows / (kFanOut - 1)` states.
template <class Folder, class State>
int fold_frames(void* stream, const Folder folder, const FramedRows framed, State* tree) {
  constexpr int32_t kInOrder = 16;
  // Only full nodes exist; a frame's ragged ends are read from the level below.
  const State* below = nullptr;
  State* level = tree;
  for (int32_t nodes = framed.rows / kFanOut; nodes > 0; nodes /= kFanOut) {
    FERRO_TRY(for_each(stream, nodes, [=] FERRO_DEVICE(int64_t node) {
      State total{};
      for (int i = 0; i < kFanOut; ++i) total = add_node(folder, total, below, node * kFanOut + i);
      level[node] = total;
    }));
    below = level;
    level += nodes;
  }
  return for_each(stream, framed.frames, [=] FERRO_DEVICE(int64_t frame) {
    State total{};
    const State *here = nullptr, *above = tree;
    int32_t begin = framed.begins[frame], end = framed.ends[frame];
    // So few rows are added in order, which gives a short frame of floats Spark's very bits.
    const bool is_short = end - begin <= kInOrder;
    for (int32_t nodes = framed.rows; begin < end; begin /= kFanOut, end /= kFanOut) {
      while (begin < end && (is_short || begin % kFanOut != 0)) {
        total = add_node(folder, total, here, begin++);
      }
      while (begin < end && end % kFanOut != 0) total = add_node(folder, total, here, --end);
      nodes /= kFanOut;
      here = above;
      above += nodes;
    }
    folder.write(total, frame);
  });
}

}  // namespace FERRO_NAMESPACE
