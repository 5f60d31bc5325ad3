// Finds what a block repeats. Each lane looks up one place of a window in a hash table. The warp
// then takes the matches from left to right, and measures each together.
#pragma once

#include "codec/compress.h"
#include "codec/cursor.cuh"

namespace FERRO_NAMESPACE {

// A small block uses a part of the table.
constexpr int kMostTableBits = 13;
using RepeatTable = uint16_t[1 << kMostTableBits];

// How many first bytes are equal, up to `limit`.
FERRO_INLINE int match_length(const uint8_t* a, const uint8_t* b, int limit) {
  for (int done = 0; done < limit; done += 4 * kWarpWidth) {
    const int at = done + 4 * lane();
    const uint32_t differing = at < limit ? load32(a + at) ^ load32(b + at) : 0;
    const int first = warp_min(differing == 0 ? limit : at + lowest_bit(differing) / 8);
    if (first < limit) return first;
  }
  return limit;
}

// How many bytes are equal before these, up to `limit`.
FERRO_INLINE int match_before(const uint8_t* a, const uint8_t* b, int limit) {
  for (int done = 0; done < limit; done += kWarpWidth) {
    const int at = done + lane();
    const int first = warp_min(at < limit && a[-1 - at] != b[-1 - at] ? at : limit);
    if (first < limit) return first;
  }
  return limit;
}

// Calls `found(literals, distance, length)` for each repeat, and gives the literals after the last.
template <int kLeastMatch, class Found>
FERRO_INLINE Bytes find_repeats(Bytes block, RepeatTable& table, Found found) {
  const uint8_t* const in = block.data;
  const int size = block.size, table_bits = lesser(highest_bit(size | 2), kMostTableBits);
  const auto key_at = [&](int place) { return load64(in + place) << (64 - 8 * kLeastMatch); };
  warp_fill<uint16_t>(table, 1 << table_bits, 0);
  // The table lacks the window's own places, but values of one width repeat at one distance.
  int written = 0, distance = 8;
  for (int at = 0; at + kLeastMatch <= size; at = greater(at + kWarpWidth, written)) {
    const int place = at + lane();
    bool is_new = place + kLeastMatch <= size;
    const uint64_t key = is_new ? key_at(place) : 0;
    uint16_t* const entry = table + (key * 0x9e3779b97f4a7c15 >> (64 - table_bits));
    warp_sync();
    const int listed = *entry, usual = place - distance;
    const bool is_usual = is_new && usual >= 0 && key_at(usual) == key;
    const bool is_listed = is_new && listed < place && key_at(listed) == key;
    for (uint32_t matches = warp_ballot(is_usual || is_listed); matches != 0;) {
      const int start = at + lowest_bit(matches);
      const int source = warp_shuffle(is_usual ? usual : listed, start - at);
      const int length = match_length(in + source, in + start, size - start);
      const int before = match_before(in + source, in + start, lesser(source, start - written));
      distance = start - source;
      found(Bytes{in + written, start - before - written}, distance, before + length);
      written = start + length;
      is_new &= place <= start || place >= written;
      matches &= ~low_bits(written - at);
    }
    // Any of the lanes with one entry may win.
    warp_sync();
    if (is_new) *entry = place;
  }
  return {in + written, size - written};
}

}  // namespace FERRO_NAMESPACE
