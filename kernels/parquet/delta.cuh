// DELTA_BINARY_PACKED: blocks of differences, each packed in miniblocks of one bit width.
#pragma once

#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {

class DeltaReader {
 public:
  FERRO_INLINE explicit DeltaReader(Cursor in) : in_(in) {
    const uint64_t block = in_.varint();
    miniblocks_ = in_.varint();
    total_ = in_.varint();
    first_ = in_.zigzag();
    if (block > INT32_MAX || total_ > INT32_MAX || miniblocks_ == 0 || miniblocks_ > block ||
        block % (miniblocks_ * 8) != 0) {
      in_.ok = false;
    } else {
      miniblock_ = block / miniblocks_;
    }
  }

  // Calls `visit(index, value, present)` for the first `count` values, in order, with all lanes
  // together. A lane that is not `present` has no value in that call.
  template <class Visit>
  FERRO_INLINE bool for_each_value(int64_t count, Visit visit) const {
    if (!in_.ok || static_cast<uint64_t>(count) > total_) return false;
    uint64_t last = first_;
    visit(0, last, lane() == 0 && count > 0);
    const auto unpack = [&](int64_t at, const uint8_t* data, int width, uint64_t least) {
      const int64_t length = lesser(miniblock_, count - at);
      for (int64_t base = 0; base < length; base += kWarpWidth) {
        const int64_t i = base + lane();
        uint64_t delta = 0;
        if (i < length) {
          delta = load_bits(data, i * width);
          if (width > 32) delta |= uint64_t{load_bits(data, i * width + 32)} << 32;
          delta = (delta & low_bits(width)) + least;
        }
        const uint64_t value = last + warp_inclusive_sum(delta);
        visit(at + i, value, i < length);
        last = warp_shuffle(value, kWarpWidth - 1);
      }
    };
    return for_each_miniblock(count, unpack).ok;
  }

  // The bytes that follow all the values.
  FERRO_INLINE Cursor rest() const {
    return for_each_miniblock(total_, [](int64_t, const uint8_t*, int, uint64_t) {});
  }

 private:
  template <class Visit>
  FERRO_INLINE Cursor for_each_miniblock(int64_t count, Visit visit) const {
    Cursor in = in_;
    for (int64_t at = 1; at < count && in.ok;) {
      const uint64_t least = in.zigzag();
      const uint8_t* widths = in.take(miniblocks_);
      for (uint64_t m = 0; m < miniblocks_ && at < count && in.ok; ++m, at += miniblock_) {
        const int width = widths[m];
        const uint8_t* data = in.take(miniblock_ / 8 * width);
        if (width > 64) in.ok = false;
        if (in.ok) visit(at, data, width, least);
      }
    }
    return in;
  }

  Cursor in_;
  uint64_t miniblocks_;
  uint64_t total_;
  uint64_t first_;
  int64_t miniblock_ = 0;
};

}  // namespace FERRO_NAMESPACE
