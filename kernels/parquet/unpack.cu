// Snappy decompression, and plain copies of pages.
#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {
namespace {

// Most of a typical page is one long literal. One warp copies it, so each lane keeps several loads
// in flight.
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

// Writes `size` bytes that repeat the `distance` bytes before `to`. It reads only those, so no lane
// waits for another.
FERRO_INLINE void warp_repeat(uint8_t* to, uint32_t distance, uint32_t size) {
  warp_sync();
  const uint8_t* from = to - distance;
  for (uint32_t i = lane(); i < size; i += kWarpWidth) {
    to[i] = from[i < distance ? i : i % distance];
  }
}

FERRO_INLINE bool decompress_snappy(Cursor in, uint8_t* out, int64_t size) {
  if (in.varint() != static_cast<uint64_t>(size)) return false;
  int64_t done = 0;
  while (in.left > 0) {
    const uint32_t tag = *in.take(1);
    const uint32_t kind = tag & 3;
    int64_t length = (tag >> 2) + 1;
    if (kind == 0) {
      if (length > 60) length = int64_t{in.number(length - 60)} + 1;
      const uint8_t* literal = in.take(length);
      if (!in.ok || length > size - done) return false;
      warp_copy(out + done, literal, length);
    } else {
      uint32_t distance = in.number(kind == 3 ? 4 : kind);
      if (kind == 1) {
        length = (tag >> 2 & 7) + 4;
        distance |= tag >> 5 << 8;
      }
      if (!in.ok || distance == 0 || distance > done || length > size - done) return false;
      warp_repeat(out + done, distance, length);
    }
    done += length;
  }
  return in.ok && done == size;
}

}  // namespace

FERRO_LAUNCHER(unpack_pages, UnpackPages) {
  return for_each_warp(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const Transfer transfer = args.transfers[i];
    if (!transfer.snappy) {
      warp_copy(transfer.to, transfer.from, transfer.to_size);
    } else if (!decompress_snappy({transfer.from, transfer.from_size}, transfer.to,
                                  transfer.to_size)) {
      report(args.status, transfer.group, Fault::BadSnappy);
    }
  });
}

}  // namespace FERRO_NAMESPACE
