// Writing the hybrid of run-length encoding and bit packing. All the lanes of a warp call these
// functions together, and `number(i)` gives each of them the same `i`th number.
#pragma once

#include "parquet/write/plain.cuh"

namespace FERRO_NAMESPACE {

// Packs the numbers from `first` until `end`, and gives the end of their bytes. Each lane takes
// groups of eight, which fill whole bytes. The last group is padded with zeros.
template <class Number>
FERRO_INLINE uint8_t* pack_bits(uint8_t* out, int64_t first, int64_t end, int width,
                                Number number) {
  const int64_t groups = (end - first + 7) / 8;
  for (int64_t group = lane(); group < groups; group += kWarpWidth) {
    uint8_t* to = out + group * width;
    uint64_t bits = 0;
    int held = 0;
    for (int64_t i = first + group * 8; i < first + group * 8 + 8; ++i) {
      if (i < end) bits |= uint64_t{number(i)} << held;
      for (held += width; held >= 8; held -= 8, bits >>= 8) *to++ = static_cast<uint8_t>(bits);
    }
  }
  return out + groups * width;
}

FERRO_INLINE uint8_t* put_byte(uint8_t* out, uint64_t byte) {
  if (lane() == 0) *out = static_cast<uint8_t>(byte);
  return out + 1;
}

FERRO_INLINE uint8_t* put_repeated(uint8_t* out, int64_t count, int width, uint32_t number) {
  uint64_t header = count * 2;
  for (; header >= 0x80; header >>= 7) out = put_byte(out, header | 0x80);
  out = put_byte(out, header);
  for (int bit = 0; bit < width; bit += 8) out = put_byte(out, number >> bit);
  return out;
}

// Stretches of equal numbers become repeated runs, and the others packed ones. Gives their end.
template <class Number>
FERRO_INLINE uint8_t* put_runs(uint8_t* out, int64_t count, int width, Number number) {
  // Keeps the header of a packed run to one byte.
  constexpr int64_t kMostPacked = 63 * 8 / kStretch * kStretch;
  const auto stretch_end = [&](int64_t first) { return lesser(first + kStretch, count); };
  const auto is_all = [&](int64_t first, uint32_t expected) {
    bool differs = false;
    for (int64_t i = first + lane(); i < stretch_end(first) && !differs; i += kWarpWidth) {
      differs = number(i) != expected;
    }
    return warp_ballot(differs) == 0;
  };
  for (int64_t first = 0, end = 0; first < count; first = end) {
    const uint32_t leader = number(first);
    while (end < count && is_all(end, leader)) end = stretch_end(end);
    if (end > first) {
      out = put_repeated(out, end - first, width, leader);
      continue;
    }
    do {
      end = stretch_end(end);
    } while (end < count && end - first < kMostPacked && !is_all(end, number(end)));
    out = put_byte(out, (end - first + 7) / 8 * 2 + 1);
    out = pack_bits(out, first, end, width, number);
  }
  return out;
}

// Levels follow their size. A leaf whose levels have no width has none.
FERRO_INLINE uint8_t* put_levels(uint8_t* out, const uint8_t* levels, int64_t first, int64_t count,
                                 int width) {
  if (width == 0) return out;
  uint8_t* const end =
      put_runs(out + 4, count, width, [&](int64_t i) { return uint32_t{levels[first + i]}; });
  if (lane() == 0) store_little_endian(out, end - out - 4, 4);
  return end;
}

}  // namespace FERRO_NAMESPACE
