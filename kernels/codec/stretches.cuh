// The output of a decompressor. Each lane of a warp has a stretch of it, and each finds one byte.
#pragma once

#include "codec/cursor.cuh"

namespace FERRO_NAMESPACE {

// Literals, from where the lane before ends until `middle`, and then a repeat of earlier output.
struct Stretch {
  int middle;
  int end;
  // From a literal's place in the output to its place among the literals.
  int shift;
  int distance;
};

// The first lane whose `end` is above `place`.
FERRO_INLINE int lane_reaching(int end, int place) {
  int found = 0;
  for (int step = kWarpWidth / 2; step > 0; step /= 2) {
    if (warp_shuffle(end, found + step - 1) <= place) found += step;
  }
  return found;
}

// The literals may lie in the output, if none lies before the place that it goes to.
FERRO_INLINE void write_stretches(const uint8_t* literals, uint8_t* out, const Stretch& own,
                                  int total) {
  for (int base = 0; base < total; base += kWarpWidth) {
    const int place = base + lane(), owner = lane_reaching(own.end, place);
    const int shift = warp_shuffle(own.shift, owner), distance = warp_shuffle(own.distance, owner);
    const bool is_literal = place < warp_shuffle(own.middle, owner), is_wanted = place < total;
    const int source = is_literal ? place + shift : place - distance;
    // A byte may repeat one that another lane is about to write, which may repeat a third.
    int origin = is_wanted && !is_literal && source >= base ? source - base : lane();
    warp_sync();
    const int byte = is_wanted && origin == lane() ? (is_literal ? literals : out)[source] : 0;
    for (int further; warp_ballot((further = warp_shuffle(origin, origin)) != origin) != 0;) {
      origin = further;
    }
    const uint8_t found = warp_shuffle(byte, origin);
    if (is_wanted) out[place] = found;
  }
}

}  // namespace FERRO_NAMESPACE
