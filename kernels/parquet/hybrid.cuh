// The hybrid of run-length encoding and bit packing, which holds definition levels, dictionary
// indices and booleans.
#pragma once

#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {

// Visits the runs of `width`-bit numbers, cut to `window`, with all lanes. A run of equal numbers
// goes to `repeated(at, count, number)`, and one that starts at a bit of `data` goes to
// `packed(at, count, data, bit)`.
template <class Repeated, class Packed>
FERRO_INLINE bool for_each_run(Cursor in, int width, Window window, Repeated repeated,
                               Packed packed) {
  for (int64_t start = -window.skip; start < window.count;) {
    const uint64_t header = in.varint();
    if (header > INT32_MAX) return false;
    const bool is_packed = header & 1;
    const int64_t length = is_packed ? (header >> 1) * 8 : header >> 1;
    const uint8_t* data = in.take(is_packed ? (header >> 1) * width : (width + 7) / 8);
    if (!in.ok) return false;
    const int64_t at = greater<int64_t>(start, 0);
    const int64_t count = lesser(start + length, window.count) - at;
    if (count > 0 && is_packed) {
      packed(at, count, data, (at - start) * width);
    } else if (count > 0) {
      repeated(at, count, static_cast<uint32_t>(load32(data) & low_bits((width + 7) / 8 * 8)));
    }
    start += length;
  }
  return true;
}

// Writes a byte for each of `count` bits, unless `out` is null. Gives this lane's share of the
// number of ones.
FERRO_INLINE int64_t spread_bits(const uint8_t* data, int64_t bit, int64_t count, uint8_t* out) {
  int64_t ones = 0;
  int64_t i = lane();
  if constexpr (!kOnGpu) {
    constexpr uint64_t kEachByte = 0x0101010101010101;
    for (; i + 8 <= count; i += 8) {
      const uint64_t picked = (load_bits(data, bit + i) & 0xff) * kEachByte & 0x8040201008040201;
      const uint64_t bytes = (picked + 0x7f * kEachByte) >> 7 & kEachByte;
      if (out != nullptr) memcpy(out + i, &bytes, 8);
      ones += bytes * kEachByte >> 56;
    }
  }
  for (; i < count; i += kWarpWidth) {
    const uint8_t value = data[(bit + i) >> 3] >> ((bit + i) & 7) & 1;
    if (out != nullptr) out[i] = value;
    ones += value;
  }
  return ones;
}

// Decodes one-bit numbers to bytes, unless `out` is null. Gives the number of ones, or -1 if the
// input is damaged.
FERRO_INLINE int64_t decode_flags(Cursor in, Window window, uint8_t* out) {
  int64_t repeated_ones = 0;
  int64_t packed_ones = 0;
  uint32_t seen = 0;
  const bool ok = for_each_run(
      in, 1, window,
      [&](int64_t at, int64_t count, uint32_t flag) {
        seen |= flag;
        repeated_ones += count * (flag & 1);
        if (out != nullptr) warp_fill<uint8_t>(out + at, count, flag);
      },
      [&](int64_t at, int64_t count, const uint8_t* data, int64_t bit) {
        packed_ones += spread_bits(data, bit, count, out == nullptr ? nullptr : out + at);
      });
  return ok && seen <= 1 ? repeated_ones + warp_total(packed_ones) : -1;
}

// Decodes dictionary indices to their entries. Only the lanes that meet a bad index fail.
template <class T>
FERRO_INLINE bool decode_indices(Cursor in, Window window, const T* entries, uint32_t size,
                                 T* out) {
  const int width = in.number(1);
  if (!in.ok || width > 32 || size == 0) return false;
  if (width == 0) {
    warp_fill(out, window.count, entries[0]);
    return true;
  }
  const uint32_t mask = low_bits(width);
  bool in_range = true;
  const bool ok = for_each_run(
      in, width, window,
      [&](int64_t at, int64_t count, uint32_t index) {
        if (index < size) {
          warp_fill(out + at, count, entries[index]);
        } else {
          in_range = false;
        }
      },
      [&](int64_t at, int64_t count, const uint8_t* data, int64_t bit) {
        for (int64_t i = lane(); i < count; i += kWarpWidth) {
          const uint32_t index = load_bits(data, bit + i * width) & mask;
          if (index < size) {
            out[at + i] = entries[index];
          } else {
            in_range = false;
          }
        }
      });
  return ok && in_range;
}

}  // namespace FERRO_NAMESPACE
