// Spark's `QuantileSummaries`, as big-endian bytes:
//
//   header   Int32 threshold | Float64 error | Int64 count | Int32 samples
//   sample   Float64 value | Int64 gap | Int64 doubt
//
// The samples are in order. One's rank is at least the sum of the gaps up to its own, and at most
// its doubt more.
#pragma once

#include "common/values.cuh"

namespace FERRO_NAMESPACE::summary {

// Of the header, and of a sample.
constexpr int64_t kPartBytes = 24;
constexpr int32_t kCompressThreshold = 10'000;

FERRO_INLINE int64_t read_word(const uint8_t* at) {
  uint64_t word = 0;
  for (int i = 0; i < 8; ++i) word = word << 8 | at[i];
  return word;
}

template <class T>
FERRO_INLINE uint8_t* put(uint8_t* at, T value) {
  for (int shift = 8 * sizeof(T) - 8; shift >= 0; shift -= 8) *at++ = value >> shift;
  return at;
}

FERRO_INLINE int64_t count_samples(Bytes buffer) { return buffer.size / kPartBytes - 1; }

FERRO_INLINE const uint8_t* sample(Bytes buffer, int64_t index) {
  return buffer.data + (1 + index) * kPartBytes;
}

FERRO_INLINE double value(Bytes buffer, int64_t index) {
  return bit_cast<double>(read_word(sample(buffer, index)));
}

// How often a sample counts, so that the counts up to it are midway between the fewest and the most
// values that can lie before the next sample. It may be negative.
FERRO_INLINE int64_t weight(Bytes buffer, int64_t index) {
  const auto half_unknown_before = [&](int64_t at) -> int64_t {
    if (at == 0 || at == count_samples(buffer)) return 0;
    return (read_word(sample(buffer, at) + 8) + read_word(sample(buffer, at) + 16) - 1) / 2;
  };
  const int64_t gap = read_word(sample(buffer, index) + 8);
  return gap + half_unknown_before(index + 1) - half_unknown_before(index);
}

}  // namespace FERRO_NAMESPACE::summary
