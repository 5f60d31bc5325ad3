#include "orc/decode.h"
#include "orc/runs.cuh"

namespace FERRO_NAMESPACE {
namespace {

using namespace orc;

// The `index`th of some big-endian numbers of `width` bits.
FERRO_INLINE uint64_t unpack(const uint8_t* data, int width, int index) {
  const int first = index * width;
  data += first / 8;
  uint64_t value = *data & 0xff >> first % 8;
  int missing = width - (8 - first % 8);
  for (; missing >= 8; missing -= 8) value = value << 8 | *++data;
  return missing <= 0 ? value >> -missing : value << missing | data[1] >> (8 - missing);
}

FERRO_INLINE uint64_t read_varint(const uint8_t*& at) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    value |= uint64_t{*at & 0x7fu} << shift;
    if (*at++ < 0x80) return value;
  }
}

// Every lane reads each header, and they share out the run's values.
class RunReader {
 public:
  FERRO_INLINE RunReader(const DecodeRunsArgs& args, RunSegment segment)
      : args_(args), at_(args.data + segment.offset), first_(segment.first) {}

  FERRO_INLINE void read_until(int64_t end) {
    while (first_ < end) {
      const int kind = at_[0] >> 6, code = at_[0] >> 1 & 31;
      const int count = kind == kShortRepeat ? (at_[0] & 7) + 3 : ((at_[0] & 1) << 8 | at_[1]) + 1;
      if (kind == kShortRepeat) {
        short_repeat(count);
      } else if (kind == kDirect) {
        direct(count, width_of_code(code));
      } else if (kind == kPatchedBase) {
        patched_base(count, width_of_code(code));
      } else {
        delta(count, code == 0 ? 0 : width_of_code(code));
      }
      first_ += count;
    }
  }

 private:
  FERRO_INLINE uint64_t meant(uint64_t stored) const {
    return args_.is_signed ? from_zigzag(stored) : stored;
  }

  FERRO_INLINE void put(int index, int64_t value) const {
    if (first_ + index >= args_.count) return;
    if (value < args_.min || value > args_.max) *args_.is_odd = 1, value = args_.min;
    store_integer(args_.out, first_ + index, value);
  }

  FERRO_INLINE void short_repeat(int count) {
    const int bytes = (at_[0] >> 3 & 7) + 1;
    const uint64_t value = meant(unpack(at_ + 1, 8 * bytes, 0));
    for (int i = lane(); i < count; i += kWarpWidth) put(i, value);
    at_ += 1 + bytes;
  }

  FERRO_INLINE void direct(int count, int width) {
    for (int i = lane(); i < count; i += kWarpWidth) put(i, meant(unpack(at_ + 2, width, i)));
    at_ += 2 + (count * width + 7) / 8;
  }

  // After the first, deltas have its sign, and only their size is stored.
  FERRO_INLINE void delta(int count, int width) {
    at_ += 2;
    uint64_t last = meant(read_varint(at_));
    const int64_t step = from_zigzag(read_varint(at_));
    if (width == 0) {
      for (int i = lane(); i < count; i += kWarpWidth) put(i, last + i * uint64_t(step));
      return;
    }
    for (int start = 0; start < count; start += kWarpWidth) {
      const int i = start + lane();
      const uint64_t size = i < 2 || i >= count ? 0 : unpack(at_, width, i - 2);
      const uint64_t value = last + warp_inclusive_sum<uint64_t>(i == 1     ? step
                                                                 : step < 0 ? -size
                                                                            : size);
      if (i < count) put(i, value);
      last = warp_shuffle(value, kWarpWidth - 1);
    }
    at_ += ((count - 2) * width + 7) / 8;
  }

  // A few values have more bits, which follow in a list of gaps and patches.
  FERRO_INLINE void patched_base(int count, int width) {
    const int base_bits = 8 * ((at_[2] >> 5) + 1), patch_width = width_of_code(at_[2] & 31);
    const int entry_width = width_of_code(code_of_width(patch_width + (at_[3] >> 5) + 1));
    const int patches = at_[3] & 31;
    const uint64_t stored = unpack(at_ + 4, base_bits, 0), sign = uint64_t{1} << (base_bits - 1);
    const uint64_t base = (stored & sign) != 0 ? -(stored ^ sign) : stored;
    const uint8_t* const values = at_ + 4 + base_bits / 8;
    const uint8_t* const list = values + (count * width + 7) / 8;
    for (int i = lane(); i < count; i += kWarpWidth) put(i, base + unpack(values, width, i));
    warp_sync();
    int64_t place = 0, last_patched = -1;
    for (int at = 0; at < patches && lane() == 0; ++at) {
      const uint64_t entry = unpack(list, entry_width, at), gap = entry >> patch_width;
      const uint64_t patch = entry & ((uint64_t{1} << patch_width) - 1);
      place += lesser<uint64_t>(gap, count);
      if (gap == 255 && patch == 0 && at + 1 < patches) continue;
      if (place >= count || place == last_patched || width == 64 || (gap == 255 && patch == 0)) {
        *args_.is_odd = 1;
        break;
      }
      put(last_patched = place, base + (unpack(values, width, place) | patch << width));
    }
    at_ = list + (patches * entry_width + 7) / 8;
  }

  const DecodeRunsArgs& args_;
  const uint8_t* at_;
  int64_t first_;
};

}  // namespace

FERRO_LAUNCHER(decode_runs, DecodeRunsArgs) {
  return for_each_warp(stream, args.segment_count, [=] FERRO_DEVICE(int64_t at) {
    RunReader(args, args.segments[at]).read_until(lesser(args.segments[at + 1].first, args.count));
  });
}

FERRO_LAUNCHER(spread_bits, SpreadBitsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    args.out[i] = args.bits[i / 8] >> (7 - i % 8) & 1;
  });
}

FERRO_LAUNCHER(mark_varint_ends, MarkVarintEndsArgs) {
  return for_each(stream, args.size,
                  [=] FERRO_DEVICE(int64_t i) { args.marks[i] = args.data[i] < 0x80; });
}

FERRO_LAUNCHER(decode_decimals, DecodeDecimalsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    constexpr int kMostBytes = 19;  // of which the last has room for two bits
    const int64_t start = i == 0 ? 0 : args.ends[i - 1] + 1, size = args.ends[i] + 1 - start;
    const int up = args.scale - args.scales[i];
    bool fits =
        up >= 0 && (size < kMostBytes || (size == kMostBytes && args.data[args.ends[i]] < 4));
    uint128_t stored = 0;
    for (int at = fits ? size - 1 : -1; at >= 0; --at)
      stored = stored << 7 | (args.data[start + at] & 0x7f);
    const int128_t value = stored >> 1 ^ -(stored & 1), limit = power_of_ten(args.precision - up);
    fits = fits && -limit < value && value < limit;
    if (!fits) *args.is_odd = 1;
    store_integer(args.out, i, fits ? value * power_of_ten(up) : 0);
  });
}

// Nanoseconds leave out their last zeros, and count them in three bits. Java's writer rounds a time
// before 1970 towards zero, unless it is within a millisecond of a whole second.
FERRO_LAUNCHER(decode_timestamps, DecodeTimestampsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const int zeros = args.nanos[i] & 7;
    const int64_t nanos =
        (args.nanos[i] >> 3) * static_cast<int64_t>(power_of_ten(zeros + (zeros > 0)));
    const int64_t seconds = args.seconds[i] + args.epoch;
    if (nanos >= 1'000'000'000) *args.is_odd = 1;
    args.seconds[i] = (seconds - (seconds < 0 && nanos >= 1'000'000)) * 1'000'000 + nanos / 1000;
  });
}

}  // namespace FERRO_NAMESPACE
