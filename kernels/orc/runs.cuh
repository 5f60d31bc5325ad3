// What readers and writers of ORC's runs of integers share.
#pragma once

#include "common/values.cuh"

namespace FERRO_NAMESPACE::orc {

// The two high bits of a run's first byte.
enum RunKind { kShortRepeat, kDirect, kPatchedBase, kDelta };

// The number of bits that a code of five bits stands for.
FERRO_INLINE int width_of_code(int code) {
  return code < 24 ? code + 1 : code < 28 ? 26 + 2 * (code - 24) : 40 + 8 * (code - 28);
}

// That of the least width which has so many bits.
FERRO_INLINE int code_of_width(int bits) {
  return bits <= 24   ? greater(bits, 1) - 1
         : bits <= 32 ? 24 + (bits - 25) / 2
                      : 28 + (bits - 33) / 8;
}

FERRO_INLINE int64_t from_zigzag(uint64_t value) { return value >> 1 ^ -(value & 1); }

FERRO_INLINE uint64_t to_zigzag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ value >> 63;
}

FERRO_INLINE int128_t power_of_ten(int exponent) {
  int128_t power = 1;
  while (exponent-- > 0) power *= 10;
  return power;
}

}  // namespace FERRO_NAMESPACE::orc
