// Spark's bloom filter, version 2, in its serialized form: four big-endian 32-bit integers
// (version, hashes, seed, words), then the bits in big-endian 64-bit words.
#pragma once

#include "common/murmur3.cuh"

namespace FERRO_NAMESPACE::bloom {

constexpr int kHeaderBytes = 16;

// Calls `visit(byte, mask)` for each of a value's bits, until it returns false. `byte` counts from
// the start of the header. Returns whether every call returned true.
template <class Visit>
FERRO_INLINE bool all_bits(int64_t value, int32_t hashes, int32_t seed, int64_t words,
                           Visit visit) {
  const int32_t first = murmur3::of_long(value, seed);
  const int32_t second = murmur3::of_long(value, first);
  int64_t combined = int64_t{first} * INT32_MAX;
  for (int32_t i = 0; i < hashes; ++i) {
    combined += second;
    const int64_t bit = (combined < 0 ? ~combined : combined) % (words * 64);
    if (!visit(kHeaderBytes + (bit / 8 ^ 7), static_cast<uint8_t>(1 << bit % 8))) return false;
  }
  return true;
}

}  // namespace FERRO_NAMESPACE::bloom
