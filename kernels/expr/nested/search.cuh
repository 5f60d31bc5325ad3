// Searching and sorting within one array. Nested elements compare by their bytes here.
#pragma once

#include "expr/nested/arguments.cuh"
#include "expr/text_heap.cuh"
#include "expr/watch.cuh"

namespace FERRO_NAMESPACE::nested {

// Of two items that are not null.
FERRO_INLINE int compare_items(const Item& a, const Item& b, Storage storage, bool signed_zeros) {
  if (storage == Storage::Bytes) return compare_bytes(a.bytes, b.bytes);
  if (!is_real(storage)) return three_way(a.integer, b.integer);
  if (signed_zeros && a.real == 0 && b.real == 0) {
    return three_way(bit_cast<int64_t>(a.real), bit_cast<int64_t>(b.real));
  }
  return compare_floats(a.real, b.real);
}

FERRO_NOINLINE int64_t find(Bytes value, const Item& wanted, Storage storage) {
  const Array array(value, storage);
  for (int64_t i = 0; i < array.count(); ++i) {
    const Item item = array[i];
    if (item.valid != wanted.valid) continue;
    if (!item.valid) return i;
    if (storage == Storage::Bytes && item.bytes.size != wanted.bytes.size) continue;
    if (compare_items(item, wanted, storage, false) == 0) return i;
  }
  return -1;
}

struct ElementOrder {
  Array array;
  bool descending;
  bool nulls_first;
  bool signed_zeros;
};

FERRO_NOINLINE int compare_elements(const ElementOrder& order, int32_t i, int32_t j) {
  const Item a = order.array[i], b = order.array[j];
  if (!a.valid || !b.valid) return order.nulls_first ? a.valid - b.valid : b.valid - a.valid;
  const int ascending = compare_items(a, b, order.array.storage(), order.signed_zeros);
  return order.descending ? -ascending : ascending;
}

// A new array of integers without nulls. It has no memory if the heap is full.
class Indices {
 public:
  FERRO_INLINE Indices(int64_t count, TextHeap& heap)
      : layout_(Layout::of_array(count, Storage::Int32)), start_(heap.allocate(layout_.tail)) {
    Writer(start_, layout_);
  }

  FERRO_INLINE Bytes bytes() const { return {start_, layout_.tail}; }
  FERRO_INLINE int32_t operator[](int64_t at) const { return read<int32_t>(slot(at)); }
  FERRO_INLINE void set(int64_t at, int32_t index) { write(slot(at), index); }

 private:
  FERRO_INLINE uint8_t* slot(int64_t at) const { return start_ + layout_.slots + 4 * at; }

  Layout layout_;
  uint8_t* start_;
};

// Insertion for a few elements, and else a heapsort, which needs neither recursion nor more memory.
// Indices break ties.
FERRO_NOINLINE void sort_indices(const ElementOrder& order, Indices& indices, Watch& watch) {
  constexpr int64_t kWorkToSink = 16, kFewElements = 12;
  const auto precedes = [&](int32_t i, int32_t j) {
    const int by_value = compare_elements(order, i, j);
    return by_value != 0 ? by_value < 0 : i < j;
  };
  const auto sink = [&](int32_t index, int64_t at, int64_t end) {
    for (int64_t child; (child = 2 * at + 1) < end; at = child) {
      child += child + 1 < end && precedes(indices[child], indices[child + 1]);
      if (!precedes(index, indices[child])) break;
      indices.set(at, indices[child]);
    }
    indices.set(at, index);
  };
  const int64_t count = order.array.count();
  if (count <= kFewElements) {
    for (int32_t next = 0, at; next < count; ++next) {
      for (at = next; at > 0 && precedes(next, indices[at - 1]); --at) {
        indices.set(at, indices[at - 1]);
      }
      indices.set(at, next);
    }
    return;
  }
  // What was collected from sorted rows is often in order already.
  int64_t in_order = 0;
  for (; in_order < count && (in_order == 0 || precedes(in_order - 1, in_order)); ++in_order) {
    indices.set(in_order, in_order);
  }
  if (in_order == count) return;
  for (int64_t at = count - 1; at >= 0 && !watch.stops(kWorkToSink); --at) sink(at, at, count);
  for (int64_t end = count - 1; end > 0 && !watch.stops(kWorkToSink); --end) {
    const int32_t last = indices[end];
    indices.set(end, indices[0]);
    sink(last, 0, end);
  }
}

FERRO_NOINLINE Bytes sorted_indices(const ElementOrder& order, TextHeap& heap, Watch& watch) {
  Indices sorted(order.array.count(), heap);
  if (!heap.full) sort_indices(order, sorted, watch);
  return sorted.bytes();
}

FERRO_NOINLINE Bytes equal_indices(const ElementOrder& order, bool last, TextHeap& heap,
                                   Watch& watch) {
  const int64_t count = order.array.count();
  Indices sorted(count, heap), equal(count, heap);
  if (heap.full) return {};
  sort_indices(order, sorted, watch);
  if (watch.has_stopped()) return {};
  int32_t leader = 0;
  for (int64_t step = 0; step < count; ++step) {
    const int32_t index = sorted[last ? count - 1 - step : step];
    if (step == 0 || compare_elements(order, leader, index) != 0) leader = index;
    equal.set(index, leader);
  }
  return equal.bytes();
}

}  // namespace FERRO_NAMESPACE::nested
