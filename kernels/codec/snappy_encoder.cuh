// Snappy compression of one block, without the size that a whole stream starts with.
#pragma once

#include "codec/repeats.cuh"

namespace FERRO_NAMESPACE::snappy {

constexpr int kLeastMatch = 4;
constexpr int kLongestCopy = 64;

struct Workspace {
  RepeatTable table;
  uint8_t draft[kCodecBlockBytes + kCodecBlockBytes / 32 + kCodecPadding * 2];
};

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

FERRO_INLINE Bytes compress(Bytes block, Workspace& space) {
  Elements out{space.draft};
  const Bytes rest =
      find_repeats<kLeastMatch>(block, space.table, [&](Bytes literals, int distance, int length) {
        out.put_literal(literals.data, literals.size);
        out.put_copy(distance, length);
      });
  out.put_literal(rest.data, rest.size);
  return {space.draft, out.end - space.draft};
}

}  // namespace FERRO_NAMESPACE::snappy
