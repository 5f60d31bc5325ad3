#include "common/jobs.cuh"
#include "compute/aggregate/folding.cuh"
#include "compute/aggregate/partial.cuh"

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
    case Fold::BitOr:
    case Fold::BitXor:
      for (int half = 0; half < 2; ++half) {
        uint32_t* const at = reinterpret_cast<uint32_t*>(words) + half;
        const uint32_t bits = part.words[0] >> 32 * half;
        if (bits != 0) reducer.fold == Fold::BitOr ? atomic_or(at, bits) : atomic_xor(at, bits);
      }
      break;
    case Fold::Min:
    case Fold::Max:
    case Fold::LastMin:
    case Fold::LastMax:
    case Fold::First:
    case Fold::Last:
      return pick(reducer, reinterpret_cast<int32_t*>(words), part.words[0] - 1);
    case Fold::Moments:
    case Fold::MergeMoments:
      return;  // These have no atomic form, and are reduced in order.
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

struct PartialFolder {
  Reducer reducer;

  FERRO_INLINE Partial add_row(const Partial& so_far, int32_t row) const {
    return FERRO_NAMESPACE::add_row(reducer, so_far, row);
  }
  FERRO_INLINE Partial combine(const Partial& a, const Partial& b) const {
    return FERRO_NAMESPACE::combine(reducer, a, b);
  }
  FERRO_INLINE void write(const Partial& total, int64_t at) const {
    write_result(reducer, total, at);
  }
};

FERRO_LAUNCHER(reduce_in_order, ReduceInOrderArgs) {
  return fold_in_order(stream, PartialFolder{args.reducer}, args.grouped, args.spare);
}

FERRO_LAUNCHER(reduce_frames, ReduceFramesArgs) {
  return fold_frames(stream, PartialFolder{args.reducer}, args.framed, args.tree);
}

FERRO_LAUNCHER(narrow_sums, NarrowSumsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const int128_t total = value_at<int128_t>(args.low, row);
    const bool fits =
        (!args.high || args.high[row] == 0) && total >= args.least && total <= args.most;
    const bool present = is_valid(args.low, row), outside = present && !fits && !args.wrap;
    if (args.overflowed) args.overflowed[row] = outside;
    args.out.valid[row] = present && !outside;
    if (args.out.storage == Storage::Int128) {
      store(args.out, row, total);
    } else {
      store<int64_t>(args.out, row, total);
    }
  });
}

}  // namespace FERRO_NAMESPACE
