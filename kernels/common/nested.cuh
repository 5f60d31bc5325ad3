// Structs, arrays and maps. Each is one `Bytes` value in Spark's own layout, at any alignment:
//
//   struct (UnsafeRow)       null bits | a word for each field | tail
//   array (UnsafeArrayData)  count | null bits | a slot for each element | tail
//   map (UnsafeMapData)      the size of the key array | key array | value array
//
// Each part fills whole 8-byte words. A `Storage` says how an item is kept. Numbers lie in their
// slots, which in an array are only as wide as they are. `Bytes` (text, or a nested value) and
// `Int128` (the shortest big-endian form of a wide decimal) lie in the tail, and their slot holds
// `offset << 32 | size`. The elements of an `array<void>` count as `Int64`.
//
// The writers zero all padding and null slots, so that equal values have equal bytes.
#pragma once

#include "common/values.cuh"

namespace FERRO_NAMESPACE::nested {

// The most bytes in one value, and the most elements: what a Java array holds.
constexpr int64_t kMaxBytes = INT32_MAX - 15;

// A field or an element. Every integer is widened, and so is a float.
struct Item {
  union {
    int128_t integer;
    double real;
    Bytes bytes;
  };
  bool valid;

  FERRO_INLINE Item() : integer(0), valid(false) {}
  FERRO_INLINE explicit Item(Bytes value) : bytes(value), valid(true) {}

  static FERRO_INLINE Item of_integer(int128_t value) {
    Item item;
    item.integer = value;
    item.valid = true;
    return item;
  }

  static FERRO_INLINE Item of_real(double value) { return of_integer(bit_cast<uint64_t>(value)); }
};

FERRO_INLINE bool is_real(Storage storage) {
  return storage == Storage::Float32 || storage == Storage::Float64;
}

FERRO_INLINE Item item_at(const ColumnView& column, int64_t row) {
  if (!is_valid(column, row)) return {};
  if (column.storage == Storage::Bytes) return Item(value_at<Bytes>(column, row));
  if (is_real(column.storage)) return Item::of_real(float_at(column, row));
  return Item::of_integer(wide_integer_at(column, row));
}

// Stores the value alone, and leaves the column's validity to the caller.
FERRO_INLINE void store_item(const ColumnOut& out, int64_t at, const Item& item) {
  if (out.storage == Storage::Bytes) return store(out, at, item.bytes);
  if (out.storage == Storage::Float32) return store<float>(out, at, item.real);
  if (out.storage == Storage::Float64) return store(out, at, item.real);
  store_integer(out, at, item.integer);
}

// Most values do lie on a word's boundary, where the GPU needs one access instead of eight. That
// access is assembly, since nvcc merges two branches of C++ into one and keeps the wider alignment.
template <class T>
FERRO_INLINE T read(const uint8_t* at) {
#ifdef __CUDACC__
  if constexpr (sizeof(T) == 8) {
    if (reinterpret_cast<size_t>(at) % 8 == 0) {
      uint64_t word;
      asm volatile("ld.u64 %0, [%1];" : "=l"(word) : "l"(at) : "memory");
      return bit_cast<T>(word);
    }
  } else if constexpr (sizeof(T) == 4) {
    if (reinterpret_cast<size_t>(at) % 4 == 0) {
      uint32_t word;
      asm volatile("ld.u32 %0, [%1];" : "=r"(word) : "l"(at) : "memory");
      return bit_cast<T>(word);
    }
  }
#endif
  return load_unaligned<T>(at);
}

template <class T>
FERRO_INLINE void write(uint8_t* at, T value) {
#ifdef __CUDACC__
  if constexpr (sizeof(T) == 8) {
    if (reinterpret_cast<size_t>(at) % 8 == 0) {
      asm volatile("st.u64 [%0], %1;" : : "l"(at), "l"(bit_cast<uint64_t>(value)) : "memory");
      return;
    }
  } else if constexpr (sizeof(T) == 4) {
    if (reinterpret_cast<size_t>(at) % 4 == 0) {
      asm volatile("st.u32 [%0], %1;" : : "l"(at), "r"(bit_cast<uint32_t>(value)) : "memory");
      return;
    }
  }
#endif
  memcpy(at, &value, sizeof value);
}

FERRO_INLINE int64_t padded(int64_t bytes) { return (bytes + 7) & ~int64_t{7}; }

// Copies bytes, and then zeros up to a whole word.
FERRO_INLINE void write_padded(uint8_t* to, Bytes from) {
  int64_t at = 0;
  for (; at + 8 <= from.size; at += 8) write(to + at, read<uint64_t>(from.data + at));
  if (at == from.size) return;
  uint64_t last = 0;
  for (int i = from.size - at - 1; i >= 0; --i) last = last << 8 | from.data[at + i];
  write(to + at, last);
}

FERRO_INLINE int wide_decimal_bytes(int128_t value) {
  int size = 1;
  while (size < 16 && value >> (8 * size - 1) != value >> 127) ++size;
  return size;
}

// Where the parts of a struct or an array lie, in bytes from its start.
struct Layout {
  int64_t count;
  int64_t null_bits;
  int64_t slots;
  int64_t tail;
  int slot_width;

  static FERRO_INLINE Layout of_struct(int64_t fields) { return of(fields, 0, 8); }

  static FERRO_INLINE Layout of_array(int64_t count, Storage storage) {
    return of(count, 8, lesser(width_of(storage), 8));
  }

  FERRO_INLINE bool is_struct() const { return null_bits == 0; }
  FERRO_INLINE int64_t slot(int64_t index) const { return slots + index * slot_width; }

  // What an item adds to the tail. A struct keeps room for any wide decimal, even if it is null.
  FERRO_INLINE int64_t tail_bytes(const Item& item, Storage storage) const {
    if (storage == Storage::Int128 && is_struct()) return 16;
    if (!item.valid) return 0;
    if (storage == Storage::Int128) return padded(wide_decimal_bytes(item.integer));
    return storage == Storage::Bytes ? padded(item.bytes.size) : 0;
  }

 private:
  static FERRO_INLINE Layout of(int64_t count, int64_t null_bits, int slot_width) {
    const int64_t slots = null_bits + (count + 63) / 64 * 8;
    return {count, null_bits, slots, slots + padded(count * slot_width), slot_width};
  }
};

FERRO_INLINE bool is_null_item(const uint8_t* start, const Layout& layout, int64_t index) {
  return (start[layout.null_bits + index / 8] >> index % 8 & 1) != 0;
}

FERRO_INLINE Item read_item(const uint8_t* start, const Layout& layout, int64_t index,
                            Storage storage) {
  if (is_null_item(start, layout, index)) return {};
  const uint8_t* const slot = start + layout.slot(index);
  switch (storage) {
    case Storage::Int8:
      return Item::of_integer(read<int8_t>(slot));
    case Storage::Int16:
      return Item::of_integer(read<int16_t>(slot));
    case Storage::Int32:
      return Item::of_integer(read<int32_t>(slot));
    case Storage::Float32:
      return Item::of_real(bit_cast<float>(read<int32_t>(slot)));
    default:
      break;
  }
  const int64_t word = read<int64_t>(slot);
  if (storage == Storage::Int64) return Item::of_integer(word);
  if (storage == Storage::Float64) return Item::of_real(bit_cast<double>(word));
  const Bytes bytes{start + (word >> 32), static_cast<int32_t>(word)};
  if (storage == Storage::Bytes) return Item(bytes);
  uint128_t value = static_cast<int8_t>(bytes.data[0]);
  for (int i = 1; i < bytes.size; ++i) value = value << 8 | bytes.data[i];
  return Item::of_integer(value);
}

// Writes an item's slot, and its `tail_bytes` at the offset `tail`. It leaves the null bits alone,
// so threads can write the items of one value side by side.
FERRO_INLINE void write_item(uint8_t* start, const Layout& layout, int64_t index, const Item& item,
                             Storage storage, int64_t tail) {
  uint64_t word = 0;
  if (storage == Storage::Int128 && (item.valid || layout.is_struct())) {
    const int size = item.valid ? wide_decimal_bytes(item.integer) : 0;
    for (int i = 0, room = layout.tail_bytes(item, storage); i < room; ++i) {
      start[tail + i] = i < size ? static_cast<uint8_t>(item.integer >> 8 * (size - 1 - i)) : 0;
    }
    word = tail << 32 | size;
  } else if (item.valid && storage == Storage::Bytes) {
    if (item.bytes.data != start + tail || item.bytes.size % 8 != 0) {
      write_padded(start + tail, item.bytes);
    }
    word = tail << 32 | item.bytes.size;
  } else if (item.valid && storage == Storage::Float32) {
    word = bit_cast<uint32_t>(static_cast<float>(item.real));
  } else if (item.valid) {
    word = static_cast<uint64_t>(item.integer) & ~uint64_t{0} >> (64 - 8 * width_of(storage));
  }
  uint8_t* const slot = start + layout.slot(index);
  switch (layout.slot_width) {
    case 1:
      return write<uint8_t>(slot, word);
    case 2:
      return write<uint16_t>(slot, word);
    case 4:
      return write<uint32_t>(slot, word);
    default:
      return write(slot, word);
  }
}

FERRO_INLINE Item read_field(Bytes value, int64_t fields, int64_t index, Storage storage) {
  return read_item(value.data, Layout::of_struct(fields), index, storage);
}

FERRO_INLINE int64_t count_elements(Bytes array) { return read<int64_t>(array.data); }

class Array {
 public:
  FERRO_INLINE Array(Bytes value, Storage storage)
      : start_(value.data),
        layout_(Layout::of_array(count_elements(value), storage)),
        storage_(storage) {}

  FERRO_INLINE int64_t count() const { return layout_.count; }
  FERRO_INLINE Storage storage() const { return storage_; }
  FERRO_INLINE Item operator[](int64_t i) const { return read_item(start_, layout_, i, storage_); }

 private:
  const uint8_t* start_;
  Layout layout_;
  Storage storage_;
};

// A map is a word, which holds the size of its key array, and then its two arrays.
constexpr int64_t kMapHeaderBytes = 8;

FERRO_INLINE Bytes map_keys(Bytes map) {
  return {map.data + kMapHeaderBytes, read<int64_t>(map.data)};
}

FERRO_INLINE Bytes map_values(Bytes map) {
  const int64_t before = kMapHeaderBytes + read<int64_t>(map.data);
  return {map.data + before, map.size - before};
}

FERRO_INLINE void write_map(uint8_t* start, Bytes keys, Bytes values) {
  write(start, keys.size);
  write_padded(start + kMapHeaderBytes, keys);
  write_padded(start + kMapHeaderBytes + keys.size, values);
}

// Writes a struct or an array, item by item. With a null `start` it only measures, so the same code
// runs twice: for the size, and then on that much memory.
class Writer {
 public:
  FERRO_INLINE Writer(uint8_t* start, const Layout& layout)
      : start_(start), layout_(layout), size_(layout.tail) {
    if (start == nullptr || layout.tail == 0) return;
    write<int64_t>(start + layout.tail - 8, 0);
    for (int64_t at = layout.null_bits; at < layout.slots; at += 8) write<int64_t>(start + at, 0);
    if (!layout.is_struct()) write(start, layout.count);
  }

  // Must be called for each of the layout's items.
  FERRO_INLINE void add(const Item& item, Storage storage) {
    if (start_ != nullptr) {
      if (!item.valid) start_[layout_.null_bits + index_ / 8] |= 1 << index_ % 8;
      write_item(start_, layout_, index_, item, storage, size_);
    }
    size_ += layout_.tail_bytes(item, storage);
    ++index_;
  }

  // Where the next item's bytes go, or null while measuring. A nested value can be written there
  // first, and is then added without a copy.
  FERRO_INLINE uint8_t* tail() const { return start_ == nullptr ? nullptr : start_ + size_; }

  FERRO_INLINE int64_t size() const { return size_; }

 private:
  uint8_t* start_;
  Layout layout_;
  int64_t size_;
  int64_t index_ = 0;
};

}  // namespace FERRO_NAMESPACE::nested
