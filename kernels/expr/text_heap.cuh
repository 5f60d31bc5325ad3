// Where a kernel puts the text that it produces.
#pragma once

#include "expr/row_state.cuh"

namespace FERRO_NAMESPACE {

#ifdef __CUDACC__
// Nothing reads these. There are many, so that warps do not queue for them.
constexpr uint32_t kDecoyCount = 4096;
static __device__ int64_t decoys[kDecoyCount];
#endif

// Adds `size` to `*used`, which is the same for all threads, and returns what it found. The lanes
// that arrive together add to it once, which is 30 times faster, and so their strings also lie side
// by side.
//
// This must have no branch. Other lanes of the warp may be in here for another caller, and where
// paths join, the GPU mixes the two groups. With `cooperative_groups::inclusive_scan` that corrupts
// about one row in millions. So every lane runs the atomic, all but the last on a decoy.
FERRO_NOINLINE int64_t reserve(int64_t* used, int64_t size) {
#ifdef __CUDACC__
  const uint32_t lanes = __activemask();
  const auto last_of = [](uint32_t some) { return kWarpWidth - 1 - __clz(some); };
  // `end` sums the sizes after the lane `before`, which gets twice as far away with each step.
  int before = last_of(lanes & ((1u << lane()) - 1));
  int64_t end = size;
#pragma unroll
  for (int reach = 1; reach < kWarpWidth; reach *= 2) {
    const int from = before < 0 ? lane() : before;
    const int64_t theirs = __shfl_sync(lanes, end, from);
    end += before < 0 ? 0 : theirs;
    before = __shfl_sync(lanes, before, from);
  }
  const int last = last_of(lanes);
  int64_t* const decoy = decoys + (blockIdx.x * kBlockThreads + threadIdx.x) % kDecoyCount;
  int64_t start;
  // `atomicAdd` would branch on the kind of memory.
  asm volatile("atom.global.add.u64 %0, [%1], %2;"
               : "=l"(start)
               : "l"(__cvta_generic_to_global(lane() == last ? used : decoy)), "l"(end));
  return __shfl_sync(lanes, start, last) + end - size;
#else
  return atomic_add(used, size);
#endif
}

// A bump allocator that all the rows of a batch share. `*used` keeps counting past `capacity`,
// which tells Rust to run the batch again with a larger heap.
struct TextHeap {
  uint8_t* start;
  int64_t capacity;
  int64_t* used;
  RowState* row;
  // Whether sizes are rounded up to whole words. Nested values are much faster on their boundaries.
  bool in_words = false;
  // Set once this row has been refused. The engine then abandons the row.
  bool full = false;

  // Memory, or null if the heap is full: the caller then returns any empty value.
  FERRO_INLINE uint8_t* allocate(int64_t size) {
    if (size == 0) return start;
    if (in_words) size = (size + 7) & ~int64_t{7};
    if ((row->allowance -= size) >= 0) return row->room ? take_in_fold(size) : take(size);
    full = true;
    return nullptr;
  }

  // The same, but the memory outlives any fold.
  FERRO_INLINE uint8_t* take(int64_t size) {
    const int64_t at = reserve(used, size);
    if (at + size <= capacity) return start + at;
    full = true;
    return nullptr;
  }

  // Aligned working memory, or null.
  template <class T>
  FERRO_INLINE T* allocate_array(int64_t count) {
    uint8_t* const bytes = allocate(count * sizeof(T) + alignof(T) - 1);
    if (bytes == nullptr) return nullptr;
    return reinterpret_cast<T*>(bytes + -reinterpret_cast<size_t>(bytes) % alignof(T));
  }

 private:
  // A half that is too small moves to twice the room. What is in the old place stays valid.
  FERRO_NOINLINE uint8_t* take_in_fold(int64_t size) {
    FoldRoom::Half& half = row->room->halves[row->room->current];
    if (half.used + size > half.capacity) {
      const int64_t larger = 2 * (half.used + size);
      uint8_t* const place = take(larger);
      if (place == nullptr) return nullptr;
      half = {place, larger, 0};
    }
    half.used += size;
    return half.start + half.used - size;
  }
};

}  // namespace FERRO_NAMESPACE
