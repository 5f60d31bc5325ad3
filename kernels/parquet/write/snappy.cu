// Each lane looks up one place of a window in the hash table. The warp then takes the matches from
// left to right, and measures and writes each together.
#include "parquet/input.cuh"
#include "parquet/write/snappy.h"

namespace FERRO_NAMESPACE {
namespace {

constexpr int kLeastMatch = 4;
constexpr int kLongestCopy = 64;

FERRO_INLINE int lowest_bit(uint32_t bits) { return count_ones((bits & -bits) - 1); }

// How many first bytes are equal, up to `limit`.
FERRO_INLINE int match_length(const uint8_t* a, const uint8_t* b, int limit) {
  for (int done = kLeastMatch; done < limit; done += 4 * kWarpWidth) {
    const int at = done + 4 * lane();
    const uint32_t differing = at < limit ? load32(a + at) ^ load32(b + at) : 0;
    const int first = warp_min(differing == 0 ? limit : at + lowest_bit(differing) / 8);
    if (first < limit) return first;
  }
  return limit;
}

struct Elements {
  uint8_t* end;

  FERRO_INLINE void put_literal(const uint8_t* from, int length) {
    if (length == 0) return;
    const uint32_t stored = length - 1;
    if (stored < 60) {
      put_header(stored << 2, 1);
    } else if (stored < 256) {
      put_header(60 << 2 | stored << 8, 2);
    } else {
      put_header(61 << 2 | stored << 8, 3);
    }
    warp_copy(end, from, length);
    end += length;
  }

  FERRO_INLINE void put_copy(uint32_t distance, int length) {
    if (length < 12 && distance < 2048) {
      return put_header(1 | (length - 4) << 2 | distance >> 8 << 5 | distance << 8, 2);
    }
    for (; length > 0; length -= kLongestCopy) {
      put_header(2 | (lesser(length, kLongestCopy) - 1) << 2 | distance << 8, 3);
    }
  }

  FERRO_INLINE void put_header(uint32_t bits, int size) {
    for (int i = lane(); i < size; i += kWarpWidth) end[i] = bits >> 8 * i;
    end += size;
  }
};

// Gives the size of the draft.
FERRO_INLINE int64_t compress(const SnappyBlock block) {
  const uint8_t* const in = block.from;
  Elements out{block.draft};
  warp_fill<uint16_t>(block.table, 1 << block.table_bits, 0);
  int written = 0;
  for (int at = 0; at + kLeastMatch <= block.size; at = greater(at + kWarpWidth, written)) {
    const int place = at + lane();
    bool is_new = place + kLeastMatch <= block.size;
    const uint32_t word = is_new ? load32(in + place) : 0;
    uint16_t* const entry = block.table + (word * 0x9e3779b1 >> (32 - block.table_bits));
    warp_sync();
    const int earlier = *entry;
    uint32_t matches = warp_ballot(is_new && earlier < place && load32(in + earlier) == word);
    while (matches != 0) {
      const int start = at + lowest_bit(matches), source = warp_shuffle(earlier, start - at);
      const int length = match_length(in + source, in + start, block.size - start);
      out.put_literal(in + written, start - written);
      out.put_copy(start - source, length);
      written = start + length;
      is_new &= place <= start || place >= written;
      matches &= ~low_bits(written - at);
    }
    // Any of the lanes with one entry may win.
    warp_sync();
    if (is_new) *entry = place;
  }
  out.put_literal(in + written, block.size - written);
  return out.end - block.draft;
}

}  // namespace

FERRO_LAUNCHER(compress_snappy, CompressSnappyArgs) {
  return for_each_warp(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const int64_t size = compress(args.blocks[i]);
    int64_t start = 0;
    if (lane() == 0) {
      start = args.places[2 * i] = atomic_add(args.used, size);
      args.places[2 * i + 1] = start + size;
    }
    warp_sync();
    warp_copy(args.output + warp_shuffle(start, 0), args.blocks[i].draft, size);
  });
}

}  // namespace FERRO_NAMESPACE
