// Arrays of strings: making them, and splitting text without a regular expression.
#pragma once

#include "common/nested.cuh"
#include "expr/text/java_string.cuh"
#include "expr/text/search.cuh"

namespace FERRO_NAMESPACE::text {

class ListWriter {
 public:
  FERRO_INLINE ListWriter(uint8_t* start, int64_t capacity)
      : array_(start, layout(capacity)), header_(layout(capacity).tail) {}

  FERRO_NOINLINE void add(Bytes element) {
    array_.add(nested::Item(element), Storage::Bytes);
    ++count_;
  }

  FERRO_INLINE int64_t count() const { return count_; }
  FERRO_INLINE int64_t size() const { return array_.size() - header_ + layout(count_).tail; }

 private:
  static FERRO_INLINE nested::Layout layout(int64_t count) {
    return nested::Layout::of_array(count, Storage::Bytes);
  }

  nested::Writer array_;
  int64_t header_;
  int64_t count_ = 0;
};

// Calls `write(ListWriter&)` twice: to count and measure the elements, and then to store them.
template <class Write>
FERRO_INLINE Bytes build_list(TextHeap& heap, Write write) {
  int64_t count = 0;
  for (uint8_t* start = nullptr;;) {
    ListWriter list(start, count);
    write(list);
    if (start != nullptr) return {start, list.size()};
    if (list.size() > nested::kMaxBytes) return failure();
    count = list.count();
    start = heap.allocate(list.size());
    if (start == nullptr) return {};
  }
}

// The last of `limit` elements, if that is positive, takes the rest.
FERRO_NOINLINE Bytes split_chars(Bytes text, int32_t limit, TextHeap& heap) {
  return build_list(heap, [&](ListWriter& list) {
    int64_t at = 0;
    while (at < text.size && char_end(text, at) < text.size && list.count() + 1 != limit) {
      list.add(slice(text, at, char_end(text, at)));
      at = char_end(text, at);
    }
    list.add(slice(text, at, text.size));
  });
}

// An empty delimiter is nowhere, and Spark then leaves bad bytes as they are.
FERRO_NOINLINE Bytes split_at(Bytes text, Bytes delimiter, TextHeap& heap, Watch& watch) {
  if (delimiter.size > 0) text = repaired(text, Repair::Java, heap);
  if (is_failure(text)) return text;
  return build_list(heap, [&](ListWriter& list) {
    int64_t done = 0;
    for (int64_t at; delimiter.size > 0 && (at = find(text, delimiter, watch, done)) >= 0;) {
      list.add(slice(text, done, at));
      done = at + delimiter.size;
    }
    if (!watch.has_stopped()) list.add(slice(text, done, text.size));
  });
}

}  // namespace FERRO_NAMESPACE::text
