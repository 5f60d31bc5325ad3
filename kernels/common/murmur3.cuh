// Murmur3 (x86, 32 bits) as Spark computes it, for `hash`, hash partitioning and bloom filters.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE::murmur3 {

FERRO_INLINE uint32_t rotate(uint32_t bits, int by) { return bits << by | bits >> (32 - by); }

FERRO_INLINE uint32_t mix(uint32_t state, uint32_t word) {
  return rotate(state ^ rotate(word * 0xcc9e2d51u, 15) * 0x1b873593u, 13) * 5 + 0xe6546b64u;
}

FERRO_INLINE int32_t finish(uint32_t state, uint32_t size) {
  state ^= size;
  state = (state ^ state >> 16) * 0x85ebca6bu;
  state = (state ^ state >> 13) * 0xc2b2ae35u;
  return state ^ state >> 16;
}

FERRO_INLINE int32_t of_int(int32_t value, int32_t seed) { return finish(mix(seed, value), 4); }

FERRO_INLINE int32_t of_long(int64_t value, int32_t seed) {
  return finish(mix(mix(seed, value), value >> 32), 8);
}

// Unlike the reference algorithm, Spark gives each tail byte, sign-extended, a round of its own.
FERRO_INLINE int32_t of_bytes(Bytes value, int32_t seed) {
  uint32_t state = seed;
  int64_t at = 0;
  for (; at + 4 <= value.size; at += 4)
    state = mix(state, load_unaligned<uint32_t>(value.data + at));
  for (; at < value.size; ++at) state = mix(state, static_cast<int8_t>(value.data[at]));
  return finish(state, value.size);
}

// The bits by which Spark hashes a float: one zero and one NaN.
FERRO_INLINE int32_t hashed_bits(float value) {
  return value != value ? 0x7fc00000 : value == 0 ? 0 : bit_cast<int32_t>(value);
}

FERRO_INLINE int64_t hashed_bits(double value) {
  return value != value ? 0x7ff8000000000000 : value == 0 ? 0 : bit_cast<int64_t>(value);
}

// The bytes by which Spark hashes a decimal of more than 18 digits: Java's `toByteArray`, which is
// the shortest big-endian two's complement. They are written to `buffer`.
FERRO_INLINE Bytes hashed_bytes(int128_t value, uint8_t (&buffer)[16]) {
  int size = 1;
  while (size < 16 && value >> (8 * size - 1) != value >> 127) ++size;
  for (int i = 0; i < size; ++i) buffer[i] = value >> (8 * (size - 1 - i));
  return {buffer, size};
}

}  // namespace FERRO_NAMESPACE::murmur3
