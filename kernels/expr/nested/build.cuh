// Making structs, arrays and maps.
#pragma once

#include "expr/nested/arguments.cuh"
#include "expr/text/writer.cuh"

namespace FERRO_NAMESPACE::nested {

// Calls `fill(Writer&)` to measure a value, unless it has no tail, and then to write it.
template <class Fill>
FERRO_INLINE Result build(TextHeap& heap, const Layout& layout, bool has_tail, Fill fill) {
  for (uint8_t* start = nullptr;;) {
    Writer out(start, layout);
    if (start != nullptr || has_tail) fill(out);
    if (start != nullptr || out.size() == 0) return Bytes{start, out.size()};
    if (out.size() > kMaxBytes) return Result::failure();
    start = heap.allocate(out.size());
    if (start == nullptr) return Result::null();
  }
}

template <class Fill>
FERRO_INLINE Result build_array(TextHeap& heap, int64_t count, Storage storage, Fill fill) {
  return build(heap, Layout::of_array(count, storage), width_of(storage) > 8, fill);
}

// A list holds the 16 bytes of each item. No integer or view has this as its upper half.
constexpr int64_t kNullInList = INT64_MIN;
constexpr int64_t kListItemBytes = 16;

FERRO_INLINE Result new_list(int128_t capacity, TextHeap& heap) {
  if (capacity > kMaxBytes) return Result::failure();
  return Bytes{heap.allocate(greater<int128_t>(capacity, 0) * kListItemBytes), 0};
}

FERRO_INLINE Bytes append(Bytes list, const Item& item) {
  uint8_t* const end = const_cast<uint8_t*>(list.data) + list.size;
  write<int64_t>(end, item.integer);
  write<int64_t>(end + 8, item.valid ? item.integer >> 64 : kNullInList);
  return {list.data, list.size + kListItemBytes};
}

FERRO_INLINE Item list_item(Bytes list, int64_t index) {
  const uint8_t* const at = list.data + index * kListItemBytes;
  const int64_t high = read<int64_t>(at + 8);
  if (high == kNullInList) return {};
  return Item::of_integer(static_cast<uint128_t>(high) << 64 | read<uint64_t>(at));
}

template <class ItemAt>
FERRO_INLINE Result make_array(Storage storage, int64_t count, TextHeap& heap, ItemAt item_at) {
  return build_array(heap, count, storage, [&](Writer& out) {
    for (int64_t i = 0; i < count; ++i) out.add(item_at(i), storage);
  });
}

template <class ItemAt>
FERRO_INLINE Result make_struct(Storages fields, TextHeap& heap, ItemAt item_at) {
  return build(heap, Layout::of_struct(fields.bytes.size), true, [&](Writer& out) {
    for (int64_t i = 0; i < fields.bytes.size; ++i) out.add(item_at(i), fields[i]);
  });
}

FERRO_NOINLINE Result make_map(Bytes keys, Bytes values, TextHeap& heap) {
  const int64_t size = kMapHeaderBytes + keys.size + values.size;
  if (size > kMaxBytes) return Result::failure();
  uint8_t* const start = heap.allocate(size);
  if (start != nullptr) write_map(start, keys, values);
  return Bytes{start, size};
}

FERRO_NOINLINE Result flatten(Bytes value, Storage storage, TextHeap& heap) {
  const Array arrays(value, Storage::Bytes);
  int64_t count = 0;
  for (int64_t i = 0; i < arrays.count(); ++i) {
    const Item array = arrays[i];
    if (!array.valid) return Result::null();
    count += count_elements(array.bytes);
  }
  return build_array(heap, count, storage, [&](Writer& out) {
    for (int64_t i = 0; i < arrays.count(); ++i) {
      const Array array(arrays[i].bytes, storage);
      for (int64_t j = 0; j < array.count(); ++j) out.add(array[j], storage);
    }
  });
}

FERRO_NOINLINE Result join(Bytes value, Bytes separator, TextHeap& heap) {
  const Array parts(value, Storage::Bytes);
  return text::checked(text::build(heap, [&](text::Writer& out) {
    bool any = false;
    for (int64_t i = 0; i < parts.count(); ++i) {
      const Item part = parts[i];
      if (!part.valid) continue;
      if (any) out.put_bytes(separator);
      out.put_bytes(part.bytes);
      any = true;
    }
  }));
}

}  // namespace FERRO_NAMESPACE::nested
