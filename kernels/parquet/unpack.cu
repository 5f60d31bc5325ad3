// Snappy decompression, and plain copies of pages.
//
// Each element of Snappy begins where the last one ends, and may copy what that one wrote. So that
// a warp need not take them one by one, each lane reads one byte of a *window* of the input as if
// an element began there. The true elements are the chain from the first lane, and then each lane
// finds one byte of their output.
#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {
namespace {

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

// The first lane whose `end` is above `place`.
FERRO_INLINE int lane_reaching(int end, int place) {
  int found = 0;
  for (int step = kWarpWidth / 2; step > 0; step /= 2) {
    if (warp_shuffle(end, found + step - 1) <= place) found += step;
  }
  return found;
}

// Writes `total` bytes for a window. This lane's element has those from `start` to `end`.
FERRO_INLINE void write_window(const uint8_t* in, uint8_t* out, const Element& own, int start,
                               int end, int total) {
  const int shift = own.is_literal ? lane() + own.header_bytes - start : -own.distance;
  const uint32_t literals = warp_ballot(own.is_literal);
  for (int base = 0; base < total; base += kWarpWidth) {
    const int place = base + lane(), owner = lane_reaching(end, place);
    const int source = place + warp_shuffle(shift, owner);
    const bool is_literal = literals >> owner & 1, is_wanted = place < total;
    // A byte may repeat one that another lane is about to write, which may repeat a third.
    int origin = is_wanted && !is_literal && source >= base ? source - base : lane();
    warp_sync();
    const int byte = is_wanted && origin == lane() ? (is_literal ? in : out)[source] : 0;
    for (int further; warp_ballot((further = warp_shuffle(origin, origin)) != origin) != 0;) {
      origin = further;
    }
    const uint8_t found = warp_shuffle(byte, origin);
    if (is_wanted) out[place] = found;
  }
}

FERRO_INLINE bool decompress_snappy(Cursor in, uint8_t* out, int64_t size) {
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

    const int last = 63 - leading_zeros(warp_ballot(is_true));
    const int total = warp_shuffle(end, last);
    const int taken = warp_shuffle<int>(after, last);
    const int long_length = warp_shuffle<int>(own.length - short_length, last);
    write_window(in.at, out + done, own, start, end, total);
    if (long_length > 0) warp_copy(out + done + total, in.at + taken - long_length, long_length);
    in.take(taken);
    done += total + long_length;
  }
  return done == size;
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
