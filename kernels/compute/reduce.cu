#include "common/jobs.cuh"
#include "compute/partial.cuh"

namespace FERRO_NAMESPACE {

// In shared memory, a plain access beside another thread's atomic would be a race. In global memory
// it spares the many rows of a common group a queue for the atomic.
FERRO_INLINE bool is_in_shared_memory([[maybe_unused]] const void* at) {
#ifdef __CUDACC__
  return __isShared(at);
#else
  return false;
#endif
}

FERRO_INLINE int32_t atomic_peek(int32_t* at) {
  return is_in_shared_memory(at) ? atomic_add(at, 0) : atomic_load(at);
}

FERRO_INLINE void atomic_set_flag(uint64_t* at) {
  if (is_in_shared_memory(at)) {
    atomic_or(reinterpret_cast<uint32_t*>(at), 1);
  } else if (*at == 0) {
    *at = 1;
  }
}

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
  int32_t holder = atomic_peek(picked);
  while (beats(reducer, row, holder - 1)) {
    const int32_t found = atomic_cas(picked, holder, row + 1);
    if (found == holder) return;
    holder = found;
  }
}

// `part` is the reduction of at least one row.
FERRO_INLINE void add_atomically(const Reducer& reducer, uint64_t* words, const Partial& part) {
  switch (reducer.fold) {
    case Fold::Count:
    case Fold::SumCounts:
      atomic_add(words, part.words[0]);
      return;
    case Fold::ExactSum:
      add_exact(words, part);
      break;
    case Fold::FloatSum:
      atomic_add(reinterpret_cast<double*>(words), as_double(part.words[0]));
      break;
    default:
      return pick(reducer, reinterpret_cast<int32_t*>(words), part.words[0] - 1);
  }
  atomic_set_flag(words + kSeenWord);
}

// Adds a row to its copy of its group's state, among the states at `words`.
FERRO_INLINE void add_to_group(const ReduceGroupsArgs& args, const ReduceJob& job, uint64_t* words,
                               int32_t row) {
  if (!is_valid(job.reducer.inputs[0], row)) return;
  const int64_t copy = int64_t{args.ids[row]} * args.copies + (row & (args.copies - 1));
  add_atomically(job.reducer, words + copy * job.words, of_row(job.reducer, row));
}

FERRO_INLINE Partial state_at(const ReduceJob& job, const uint64_t* words, int64_t copy) {
  Partial state{};
  for (int i = 0; i < 4; ++i) {
    if (i < job.words) state.words[i] = words[copy * job.words + i];
  }
  return state;
}

#ifdef __CUDACC__
__global__ void __launch_bounds__(kBlockThreads) reduce_in_blocks(ReduceGroupsArgs args) {
  __shared__ uint64_t words[kBlockWords];
  const int32_t states = args.groups * args.copies;
  for (int32_t j = blockIdx.y; j < args.count; j += gridDim.y) {
    const ReduceJob job = args.jobs[j];
    for (int32_t i = threadIdx.x; i < states * job.words; i += kBlockThreads) words[i] = 0;
    __syncthreads();
    for (int64_t row = blockIdx.x * kBlockThreads + threadIdx.x; row < args.rows;
         row += gridDim.x * kBlockThreads) {
      add_to_group(args, job, words, row);
    }
    __syncthreads();
    for (int32_t copy = threadIdx.x; copy < states; copy += kBlockThreads) {
      const Partial state = state_at(job, words, copy);
      if (state.words[0] == 0 && state.words[kSeenWord] == 0) continue;
      add_atomically(job.reducer, job.partials + copy * job.words, state);
    }
    __syncthreads();
  }
}
#endif

static int add_rows(const ReduceGroupsArgs args, void* stream) {
#ifdef __CUDACC__
  if (args.in_blocks) {
    // Enough blocks to fill a GPU, if each then has several rows for every state that it hands on.
    const int32_t blocks = 1 + args.rows / (8 * args.groups * args.copies + 4096);
    const dim3 grid(blocks < 512 ? blocks : 512, args.count < 65535 ? args.count : 65535);
    reduce_in_blocks<<<grid, kBlockThreads, 0, cudaStream_t(stream)>>>(args);
    return cudaGetLastError();
  }
#endif
  return for_each_job(stream, args.jobs, args.count, args.rows,
                      [=] FERRO_DEVICE(const ReduceJob& job, int64_t row) {
                        add_to_group(args, job, job.partials, row);
                      });
}

FERRO_LAUNCHER(reduce_groups, ReduceGroupsArgs) {
  const int64_t copies = args.copies;
  FERRO_TRY(add_rows(args, stream));
  return for_each_job(stream, args.jobs + args.count, args.count, args.groups,
                      [=] FERRO_DEVICE(const ReduceJob& job, int64_t group) {
                        Partial total{};
                        for (int64_t copy = group * copies; copy < (group + 1) * copies; ++copy) {
                          total = combine(job.reducer, total, state_at(job, job.partials, copy));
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
    for (int64_t start = members.offsets[group]; start < members.offsets[group + 1];
         start += kRun) {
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
      for (int i = 0; i < kFanOut; ++i)
        total = add_node(args.reducer, total, below, node * kFanOut + i);
      level[node] = total;
    }));
    below = level;
    level += nodes;
  }
  return for_each(stream, args.frames, [=] FERRO_DEVICE(int64_t row) {
    Partial total{};
    const Partial *here = nullptr, *above = args.tree;
    int32_t begin = args.begins[row], end = args.ends[row];
    for (int32_t nodes = args.rows; begin < end; begin /= kFanOut, end /= kFanOut) {
      while (begin < end && begin % kFanOut != 0)
        total = add_node(args.reducer, total, here, begin++);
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
    const bool fits =
        (!args.high || args.high[row] == 0) && total >= args.least && total <= args.most;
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
