#include "common/jobs.cuh"
#include "compute/partial.cuh"

namespace FERRO_NAMESPACE {

// Adds word by word. Each atomic returns enough to tell its carry, and a small value, whether
// positive or negative, rarely has anything to add beyond the first word.
FERRO_INLINE void add_exact(uint64_t* total, const Partial& value) {
  uint64_t carry = 0;
  for (int i = 0; i < 3; ++i) {
    const uint64_t addend = value.words[i] + carry;
    carry = addend < carry;
    if (addend != 0) carry += atomic_add(total + i, addend) + addend < addend;
  }
}

FERRO_INLINE void pick(const Reducer& reducer, int32_t* picked, int32_t row) {
  int32_t holder = atomic_load(picked);
  while (beats(reducer, row, holder - 1)) {
    const int32_t found = atomic_cas(picked, holder, row + 1);
    if (found == holder) return;
    holder = found;
  }
}

FERRO_INLINE void add_row_atomically(const Reducer& reducer, uint64_t* words, int32_t row) {
  switch (reducer.fold) {
    case Fold::Count:
    case Fold::SumCounts:
      atomic_add(words, of_row(reducer, row).words[0]);
      return;
    case Fold::ExactSum:
      add_exact(words, of_row(reducer, row));
      break;
    case Fold::FloatSum:
      atomic_add(reinterpret_cast<double*>(words), value_at<double>(reducer.inputs[0], row));
      break;
    default:
      return pick(reducer, reinterpret_cast<int32_t*>(words), row);
  }
  if (words[kSeenWord] == 0) words[kSeenWord] = 1;
}

FERRO_LAUNCHER(reduce_groups, ReduceGroupsArgs) {
  const int32_t* ids = args.ids;
  const int64_t copies = args.copies;
  FERRO_TRY(for_each_job(stream, args.jobs, args.count, args.rows,
                         [=] FERRO_DEVICE(const ReduceJob& job, int64_t row) {
                           if (!is_valid(job.reducer.inputs[0], row)) return;
                           const int64_t copy = ids[row] * copies + (row & (copies - 1));
                           add_row_atomically(job.reducer, job.partials + copy * job.words, row);
                         }));
  return for_each_job(stream, args.jobs + args.count, args.count, args.groups,
                      [=] FERRO_DEVICE(const ReduceJob& job, int64_t group) {
                        Partial total{};
                        for (int64_t copy = group * copies; copy < (group + 1) * copies; ++copy) {
                          Partial part{};
                          for (int i = 0; i < 4; ++i) {
                            if (i < job.words) part.words[i] = job.partials[copy * job.words + i];
                          }
                          total = combine(job.reducer, total, part);
                        }
                        write_result(job.reducer, total, group);
                      });
}

FERRO_LAUNCHER(reduce_in_order, ReduceInOrderArgs) {
  constexpr int32_t kRun = 1024;
  const MembersView members = args.members;
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t start) {
    const int32_t group = args.ids[members.order[start]];
    if ((start - members.offsets[group]) % kRun != 0) return;
    Partial run{};
    for (int64_t i = start; i < lesser<int64_t>(start + kRun, members.offsets[group + 1]); ++i) {
      run = add_row(args.reducer, run, members.order[i]);
    }
    args.spare[start] = run;
  }));
  return for_each(stream, args.groups, [=] FERRO_DEVICE(int64_t group) {
    Partial total{};
    for (int64_t start = members.offsets[group]; start < members.offsets[group + 1]; start += kRun) {
      total = combine(args.reducer, total, args.spare[start]);
    }
    write_result(args.reducer, total, group);
  });
}

// A level of the tree, or the rows themselves if `level` is null.
FERRO_INLINE Partial add_node(const Reducer& reducer, const Partial& so_far, const Partial* level,
                              int32_t node) {
  return level ? combine(reducer, so_far, level[node]) : add_row(reducer, so_far, node);
}

FERRO_LAUNCHER(reduce_frames, ReduceFramesArgs) {
  // Only full nodes exist; a frame's ragged ends are read from the level below.
  const Partial* below = nullptr;
  Partial* level = args.tree;
  for (int32_t nodes = args.rows / kFanOut; nodes > 0; nodes /= kFanOut) {
    FERRO_TRY(for_each(stream, nodes, [=] FERRO_DEVICE(int64_t node) {
      Partial total{};
      for (int i = 0; i < kFanOut; ++i) total = add_node(args.reducer, total, below, node * kFanOut + i);
      level[node] = total;
    }));
    below = level;
    level += nodes;
  }
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    Partial total{};
    const Partial *here = nullptr, *above = args.tree;
    int32_t begin = args.begins[row], end = args.ends[row];
    for (int32_t nodes = args.rows; begin < end; begin /= kFanOut, end /= kFanOut) {
      while (begin < end && begin % kFanOut != 0) total = add_node(args.reducer, total, here, begin++);
      while (begin < end && end % kFanOut != 0) total = add_node(args.reducer, total, here, --end);
      nodes /= kFanOut;
      here = above;
      above += nodes;
    }
    write_result(args.reducer, total, row);
  });
}

FERRO_LAUNCHER(narrow_sums, NarrowSumsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const int128_t total = value_at<int128_t>(args.low, row);
    const bool fits = (!args.high || args.high[row] == 0) && total >= args.least && total <= args.most;
    const bool present = is_valid(args.low, row), outside = present && !fits && !args.wrap;
    if (outside) *args.overflowed = 1;
    args.out.valid[row] = present && !outside;
    if (args.out.storage == Storage::Int128) {
      store(args.out, row, total);
    } else {
      store<int64_t>(args.out, row, total);
    }
  });
}

}  // namespace FERRO_NAMESPACE
