// Snappy decompression.
//
// Each element of Snappy begins where the last one ends, and may copy what that one wrote. So that
// a warp need not take them one by one, each lane reads one byte of a *window* of the input as if
// an element began there. The true elements are the chain from the first lane, and then each lane
// finds one byte of their output.
#pragma once

#include "codec/stretches.cuh"

namespace FERRO_NAMESPACE::snappy {

// No copy is longer. A longer literal reaches past its window, and is copied on its own.
constexpr int kShortBytes = 64;

struct Element {
  bool is_literal = true;
  int header_bytes = 0;
  int64_t length = 0;
  uint32_t distance = 0;

  FERRO_INLINE int64_t stored_bytes() const { return header_bytes + (is_literal ? length : 0); }
};

FERRO_INLINE Element read_element(const uint8_t* at) {
  const int tag = *at, kind = tag & 3, length = (tag >> 2) + 1;
  const int operand_bytes = kind == 0 ? greater(length - 60, 0) : kind == 3 ? 4 : kind;
  const uint32_t operand = load32(at + 1) & low_bits(8 * operand_bytes);
  if (kind == 0) return {true, 1 + operand_bytes, length > 60 ? int64_t{operand} + 1 : length, 0};
  if (kind == 1) return {false, 2, (tag >> 2 & 7) + 4, operand | tag >> 5 << 8};
  return {false, 1 + operand_bytes, length, operand};
}

// The lanes that are reached from the first. Each step doubles how far a lane knows its own chain,
// and an element takes at least two bytes.
FERRO_INLINE uint32_t follow_chain(int next) {
  uint32_t chain = 1u << lane();
  for (int known = 1; 2 * known < kWarpWidth; known *= 2) {
    const int from = next < kWarpWidth ? next : lane();
    chain |= warp_shuffle(chain, from);
    next = warp_shuffle(next, from);
  }
  return warp_shuffle(chain, 0);
}

FERRO_INLINE bool decompress(Cursor in, uint8_t* out, int64_t size) {
  if (in.varint() != static_cast<uint64_t>(size) || !in.ok) return false;
  int64_t done = 0;
  while (in.left > 0) {
    const bool is_inside = lane() < in.left;
    const Element own = is_inside ? read_element(in.at + lane()) : Element{};
    const int64_t after = lane() + own.stored_bytes();
    const uint32_t chain = follow_chain(is_inside && after < kWarpWidth ? after : kWarpWidth);
    const bool is_true = is_inside && (chain >> lane() & 1);

    const int short_length = is_true && own.length <= kShortBytes ? own.length : 0;
    const int end = warp_inclusive_sum(short_length), start = end - short_length;
    const bool is_sound = after <= in.left && done + start + own.length <= size &&
                          (own.is_literal || (own.distance > 0 && own.distance <= done + start));
    if (warp_ballot(is_true && !is_sound) != 0) return false;

    const int last = highest_bit(warp_ballot(is_true));
    const int total = warp_shuffle(end, last);
    const int taken = warp_shuffle<int>(after, last);
    const int long_length = warp_shuffle<int>(own.length - short_length, last);
    const Stretch stretch{own.is_literal ? end : start, end, lane() + own.header_bytes - start,
                          static_cast<int>(own.distance)};
    write_stretches(in.at, out + done, stretch, total);
    if (long_length > 0) warp_copy(out + done + total, in.at + taken - long_length, long_length);
    in.take(taken);
    done += total + long_length;
  }
  return done == size;
}

}  // namespace FERRO_NAMESPACE::snappy
