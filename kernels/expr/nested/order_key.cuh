// Bytes that compare as a struct or an array does. No key begins with another of its type.
//
// Each item is a mark, and then its value unless it is null. An array ends with the lowest mark.
// The plugin's `OrderKey` writes the same bytes.
#pragma once

#include "common/murmur3.cuh"
#include "expr/nested/build.cuh"

namespace FERRO_NAMESPACE::nested {

// The most levels of structs, arrays and maps in a type.
constexpr int32_t kMaxNesting = 16;

enum Mark : uint8_t { kEndMark, kNullMark, kValueMark };

// A shape lists the parts of a type, beginning with the whole.
struct ShapePart {
  // Where the element, or the fields, are in the list. Zero for a flat type.
  int32_t first_child;
  // -1 for an array.
  int32_t fields;
};

FERRO_INLINE void put_big_endian(text::Writer& out, uint128_t bits, int bytes) {
  while (bytes-- > 0) out.put(static_cast<uint8_t>(bits >> 8 * bytes));
}

FERRO_INLINE void put_flat_key(text::Writer& out, const Item& item, Storage storage) {
  if (storage == Storage::Bytes) {
    // Zero ends the bytes, so 0 and 1 are written as 1 1 and 1 2.
    for (int64_t i = 0; i < item.bytes.size; ++i) {
      const uint8_t byte = item.bytes.data[i];
      if (byte <= 1) out.put(1);
      out.put(byte <= 1 ? byte + 1 : byte);
    }
    out.put(0);
  } else if (is_real(storage)) {
    const int64_t bits = murmur3::hashed_bits(item.real);
    put_big_endian(out, bits < 0 ? ~bits : bits ^ INT64_MIN, 8);
  } else {
    const int bytes = width_of(storage);
    put_big_endian(out, item.integer ^ uint128_t{1} << (8 * bytes - 1), bytes);
  }
}

FERRO_NOINLINE void put_order_key(text::Writer& out, Bytes value, const ShapePart* shape,
                                  Storages storages) {
  struct Level {
    const uint8_t* start;
    int32_t part;
    int32_t next;
  };
  Level levels[kMaxNesting];
  levels[0] = {value.data, 0, 0};
  for (int depth = 0; depth >= 0;) {
    Level& level = levels[depth];
    const ShapePart part = shape[level.part];
    const bool is_array = part.fields < 0;
    const int64_t count = is_array ? read<int64_t>(level.start) : part.fields;
    if (level.next == count) {
      if (is_array) out.put(kEndMark);
      --depth;
      continue;
    }
    const int32_t child = part.first_child + (is_array ? 0 : level.next);
    const Storage storage = storages[child];
    const Layout layout = is_array ? Layout::of_array(count, storage) : Layout::of_struct(count);
    const Item item = read_item(level.start, layout, level.next++, storage);
    out.put(item.valid ? kValueMark : kNullMark);
    if (!item.valid) continue;
    if (shape[child].first_child == 0) {
      put_flat_key(out, item, storage);
    } else {
      levels[++depth] = {item.bytes.data, child, 0};
    }
  }
}

// With the value attached, and then its size, the least key of many also says whose it is.
FERRO_INLINE Result order_key(Bytes value, const ShapePart* shape, Storages storages,
                              bool attaches_value, TextHeap& heap) {
  return text::checked(text::build(heap, [&](text::Writer& out) {
    put_order_key(out, value, shape, storages);
    if (!attaches_value) return;
    out.put_bytes(value);
    for (int i = 0; i < 4; ++i) out.put(static_cast<uint8_t>(value.size >> 8 * i));
  }));
}

FERRO_INLINE Bytes unrank(Bytes key) {
  const uint8_t* const end = key.data + key.size - 4;
  const int32_t size = read<int32_t>(end);
  return {end - size, size};
}

}  // namespace FERRO_NAMESPACE::nested
