// The values of a leaf as a file has them: their order, their hash and their plain encoding.
#pragma once

#include "common/murmur3.cuh"
#include "common/values.cuh"
#include "parquet/write/encode.h"

namespace FERRO_NAMESPACE {

// Makes the bits of floats sort as integers, and undoes that.
FERRO_INLINE int64_t flip_negative(int64_t bits, int64_t magnitude_mask) {
  return bits < 0 ? bits ^ magnitude_mask : bits;
}

// An integer that stands for a value of up to 64 bits, in parquet-java's order: -0.0 is below 0.0,
// and there is one NaN, which is above everything.
FERRO_INLINE int64_t key_of(const LeafView& leaf, int64_t entry) {
  if (leaf.form == PlainForm::Float) {
    const float value = value_at<float>(leaf.values, entry);
    return value != value ? 0x7fc00000 : flip_negative(bit_cast<int32_t>(value), INT32_MAX);
  }
  if (leaf.form == PlainForm::Double) {
    const double value = value_at<double>(leaf.values, entry);
    return value != value ? 0x7ff8000000000000 : flip_negative(bit_cast<int64_t>(value), INT64_MAX);
  }
  const int64_t value = integer_at(leaf.values, entry);
  return leaf.form == PlainForm::Millis ? value / 1000 - (value % 1000 < 0) : value;
}

FERRO_INLINE int compare_entries(const LeafView& leaf, int64_t a, int64_t b) {
  if (leaf.form == PlainForm::Binary || leaf.form == PlainForm::Decimal) {
    return compare_values(leaf.values, a, leaf.values, b);
  }
  return three_way(key_of(leaf, a), key_of(leaf, b));
}

// Not for a `PlainForm::Decimal`, which gets no dictionary.
FERRO_INLINE uint32_t hash_entry(const LeafView& leaf, int64_t entry) {
  constexpr int32_t kSeed = 0x5eed;
  if (leaf.form != PlainForm::Binary) return murmur3::of_long(key_of(leaf, entry), kSeed);
  return murmur3::of_bytes(value_at<Bytes>(leaf.values, entry), kSeed);
}

FERRO_INLINE int64_t plain_bytes(const LeafView& leaf, int64_t entry) {
  const bool is_binary = leaf.form == PlainForm::Binary;
  return leaf.size + (is_binary ? value_at<Bytes>(leaf.values, entry).size : 0);
}

FERRO_INLINE void store_little_endian(uint8_t* to, uint64_t value, int size) {
  for (int i = 0; i < size; ++i) to[i] = static_cast<uint8_t>(value >> 8 * i);
}

// A GPU pays as much to store one byte as to store eight.
FERRO_INLINE void store_bytes(uint8_t* to, Bytes from) {
  int64_t at = 0;
  for (; at < from.size && reinterpret_cast<uintptr_t>(to + at) % 8 != 0; ++at)
    to[at] = from.data[at];
  for (; at + 8 <= from.size; at += 8) {
    *reinterpret_cast<uint64_t*>(to + at) = load_unaligned<uint64_t>(from.data + at);
  }
  for (; at < from.size; ++at) to[at] = from.data[at];
}

// Nanoseconds of the day, then the Julian day. Spark lets the sum wrap.
FERRO_INLINE void store_int96(uint8_t* to, int64_t micros) {
  constexpr int64_t kMicrosPerDay = 86400000000;
  constexpr uint64_t kJulianMicrosOfEpoch = 2440588 * kMicrosPerDay;
  const int64_t julian = static_cast<int64_t>(micros + kJulianMicrosOfEpoch);
  store_little_endian(to, julian % kMicrosPerDay * 1000, 8);
  store_little_endian(to + 8, julian / kMicrosPerDay, 4);
}

FERRO_INLINE void store_plain(uint8_t* to, const LeafView& leaf, int64_t entry) {
  switch (leaf.form) {
    case PlainForm::Binary: {
      const Bytes value = value_at<Bytes>(leaf.values, entry);
      store_little_endian(to, value.size, 4);
      return store_bytes(to + 4, value);
    }
    case PlainForm::Decimal: {
      int128_t value = value_at<int128_t>(leaf.values, entry);
      for (int i = leaf.size - 1; i >= 0; --i, value >>= 8) to[i] = static_cast<uint8_t>(value);
      return;
    }
    case PlainForm::Int96:
      return store_int96(to, key_of(leaf, entry));
    case PlainForm::Float:
      return store_little_endian(to, flip_negative(key_of(leaf, entry), INT32_MAX), 4);
    case PlainForm::Double:
      return store_little_endian(to, flip_negative(key_of(leaf, entry), INT64_MAX), 8);
    default:
      return store_little_endian(to, key_of(leaf, entry), leaf.size);
  }
}

}  // namespace FERRO_NAMESPACE
