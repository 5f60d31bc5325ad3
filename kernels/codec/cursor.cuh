// Reading bytes that are not trusted. All the lanes of a warp follow their structure in step, and
// share out only the values, so whatever depends on a `Cursor` is the same on every lane.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

// The 32 bits from bit number `bit` of `data` on. May touch 8 bytes, so inputs end in padding.
FERRO_INLINE uint32_t load_bits(const uint8_t* data, int64_t bit) {
  if constexpr (kOnGpu) {
    const auto address = reinterpret_cast<uintptr_t>(data + (bit >> 3));
    const auto* words = reinterpret_cast<const uint32_t*>(address & ~uintptr_t{3});
    return (uint64_t{words[1]} << 32 | words[0]) >> ((address & 3) * 8 + (bit & 7));
  } else {
    return load_unaligned<uint64_t>(data + (bit >> 3)) >> (bit & 7);
  }
}

FERRO_INLINE uint32_t load32(const uint8_t* at) { return load_bits(at, 0); }

FERRO_INLINE uint64_t load64(const uint8_t* at) {
  if constexpr (kOnGpu) return uint64_t{load32(at + 4)} << 32 | load32(at);
  return load_unaligned<uint64_t>(at);
}

FERRO_INLINE uint64_t low_bits(int count) {
  return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

FERRO_INLINE int highest_bit(uint32_t bits) { return 63 - leading_zeros(bits); }
FERRO_INLINE int lowest_bit(uint32_t bits) { return count_ones((bits & -bits) - 1); }

// Bytes yet to be read. A read past the end gives 0, and clears `ok` for good.
struct Cursor {
  const uint8_t* at;
  int64_t left;
  bool ok = true;

  // Passes `size` bytes, which the caller may read if `ok` still holds.
  FERRO_INLINE const uint8_t* take(uint64_t size) {
    const uint8_t* start = at;
    if (size > static_cast<uint64_t>(left)) {
      ok = false;
      size = left;
    }
    at += size;
    left -= size;
    return start;
  }

  // A little-endian number of up to 4 bytes.
  FERRO_INLINE uint32_t number(int size) {
    const uint8_t* start = take(size);
    return ok ? load32(start) & low_bits(size * 8) : 0;
  }

  FERRO_INLINE uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && left > 0; shift += 7) {
      const uint8_t byte = *take(1);
      value |= uint64_t{byte & 0x7fu} << shift;
      if (byte < 0x80) return value;
    }
    ok = false;
    return 0;
  }

  FERRO_INLINE uint64_t zigzag() {
    const uint64_t value = varint();
    return value >> 1 ^ -(value & 1);
  }

  // Passes `size` bytes, and gives a cursor over them.
  FERRO_INLINE Cursor split(uint64_t size) {
    const uint8_t* start = take(size);
    return {start, at - start, ok};
  }
};

template <class T>
FERRO_INLINE T warp_total(T value) {
  return warp_shuffle(warp_inclusive_sum(value), kWarpWidth - 1);
}

template <class T>
FERRO_INLINE void warp_fill(T* out, int64_t count, T value) {
  for (int64_t i = lane(); i < count; i += kWarpWidth) out[i] = value;
}

// Most of a page may be one long literal. One warp copies it, so each lane keeps several loads in
// flight.
FERRO_INLINE void warp_copy(uint8_t* to, const uint8_t* from, int64_t size) {
  if constexpr (!kOnGpu) {
    memcpy(to, from, size);
    return;
  }
  constexpr int kWordsPerLane = 8;
  constexpr int kStep = kWordsPerLane * kWarpWidth * 4;
  int64_t done = 0;
  if (size >= kStep + 4) {
    done = -reinterpret_cast<uintptr_t>(to) & 3;
    for (int64_t i = lane(); i < done; i += kWarpWidth) to[i] = from[i];
    for (; done + kStep <= size; done += kStep) {
      uint32_t words[kWordsPerLane];
      for (int i = 0; i < kWordsPerLane; ++i) {
        words[i] = load32(from + done + (i * kWarpWidth + lane()) * 4);
      }
      for (int i = 0; i < kWordsPerLane; ++i) {
        reinterpret_cast<uint32_t*>(to + done)[i * kWarpWidth + lane()] = words[i];
      }
    }
  }
  for (int64_t i = done + lane(); i < size; i += kWarpWidth) to[i] = from[i];
}

}  // namespace FERRO_NAMESPACE
