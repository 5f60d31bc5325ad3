// Where a kernel puts the text that it produces.
#pragma once

#include "common/portable.cuh"

#ifdef __CUDACC__
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
#endif

namespace FERRO_NAMESPACE {

// Adds `size` to `*used`, which is the same for all threads, and returns what it found. The lanes
// that arrive together share one atomic, and so their strings also lie side by side.
FERRO_NOINLINE int64_t reserve(int64_t* used, int64_t size) {
#ifdef __CUDACC__
  const auto lanes = cooperative_groups::coalesced_threads();
  const int64_t end = cooperative_groups::inclusive_scan(lanes, size);
  const unsigned last = lanes.num_threads() - 1;
  const int64_t start = lanes.thread_rank() == last ? atomic_add(used, end) : 0;
  return lanes.shfl(start, last) + end - size;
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
  // Set once this row has been refused. The engine then abandons the row.
  bool full = false;

  // Unaligned memory, or null if the heap is full: the caller then returns any empty value.
  FERRO_INLINE uint8_t* allocate(int64_t size) {
    if (size == 0) return start;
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
};

}  // namespace FERRO_NAMESPACE
