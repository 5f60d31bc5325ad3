// Where a kernel puts the text that it produces.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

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
    const int64_t at = atomic_add(used, size);
    if (at + size <= capacity) return start + at;
    full = true;
    return nullptr;
  }
};

}  // namespace FERRO_NAMESPACE
