#include "orc/encode.h"
#include "orc/runs.cuh"

namespace FERRO_NAMESPACE {
namespace {

using namespace orc;

// Gives its size, and writes it unless `to` is null.
FERRO_INLINE int put_varint(uint8_t* to, uint128_t value) {
  for (int size = 1;; ++size, value >>= 7) {
    if (to != nullptr) to[size - 1] = (value & 0x7f) | (value >= 0x80 ? 0x80 : 0);
    if (value < 0x80) return size;
  }
}

FERRO_INLINE uint64_t warp_or(uint64_t bits) {
  for (int other = 1; other < kWarpWidth; other *= 2) bits |= warp_shuffle(bits, lane() ^ other);
  return bits;
}

// Whole bytes compress better, and no number straddles two that it does not fill.
FERRO_INLINE int aligned_width(uint64_t all_bits, int least) {
  const int bits = greater(64 - leading_zeros(all_bits), least);
  return bits <= 2 ? bits : bits <= 4 ? 4 : (bits + 7) / 8 * 8;
}

// A run is of deltas if its values never fall, and else direct.
class RunWriter {
 public:
  FERRO_INLINE RunWriter(const EncodeRunsArgs& args, int64_t run)
      : args_(args), first_(run * kRunValues), count_(lesser(kRunValues, args.count - first_)) {
    uint64_t stored = 0, deltas = 0, changes = 0, falls = 0;
    for (int i = lane(); i < count_; i += kWarpWidth) {
      stored |= as_stored(i);
      if (i > 0) falls |= value(i) < value(i - 1) || delta(i) >> 63;
      if (i > 1) deltas |= delta(i), changes |= delta(i) ^ delta(1);
    }
    // A width of one bit has the code that means a fixed delta.
    const int delta_width = warp_or(changes) == 0 ? 0 : aligned_width(warp_or(deltas), 2);
    const int direct_width = aligned_width(warp_or(stored), 1);
    is_delta_ = warp_or(falls) == 0 && count_ > 2 && delta_width < direct_width;
    width_ = is_delta_ ? delta_width : direct_width;
  }

  // Gives its size, and writes it unless `to` is null.
  FERRO_INLINE int write(uint8_t* to) const {
    uint8_t* const head = lane() == 0 ? to : nullptr;
    if (head != nullptr) {
      head[0] =
          (is_delta_ ? kDelta : kDirect) << 6 | code_of_width(width_) << 1 | (count_ - 1) >> 8;
      head[1] = count_ - 1;
    }
    int size = 2;
    if (is_delta_) {
      size += put_varint(head ? head + size : nullptr, as_stored(0));
      size += put_varint(head ? head + size : nullptr, to_zigzag(delta(1)));
    }
    const int bytes = (packed_count() * width_ + 7) / 8;
    for (int at = lane(); to != nullptr && at < bytes; at += kWarpWidth) to[size + at] = byte(at);
    return size + bytes;
  }

 private:
  FERRO_INLINE int64_t value(int i) const { return integer_at(args_.values, first_ + i); }
  FERRO_INLINE uint64_t delta(int i) const { return uint64_t(value(i)) - value(i - 1); }
  FERRO_INLINE uint64_t as_stored(int i) const {
    return args_.is_signed ? to_zigzag(value(i)) : value(i);
  }
  FERRO_INLINE int packed_count() const { return count_ - 2 * is_delta_; }

  FERRO_INLINE uint64_t packed(int i) const {
    return i >= packed_count() ? 0 : is_delta_ ? delta(i + 2) : as_stored(i);
  }

  FERRO_INLINE uint8_t byte(int at) const {
    if (const int each = width_ / 8; each > 0)
      return packed(at / each) >> 8 * (each - 1 - at % each);
    uint32_t bits = 0;
    for (int i = 0; i < 8 / width_; ++i) bits = bits << width_ | packed(at * 8 / width_ + i);
    return bits;
  }

  const EncodeRunsArgs& args_;
  const int64_t first_;
  const int count_;
  bool is_delta_;
  int width_;
};

}  // namespace

FERRO_LAUNCHER(encode_runs, EncodeRunsArgs) {
  const int64_t runs = (args.count + kRunValues - 1) / kRunValues;
  return for_each_warp(stream, runs + 1, [=] FERRO_DEVICE(int64_t run) {
    uint8_t* const to = args.out ? args.out + args.offsets[run] : nullptr;
    const int size = run < runs ? RunWriter(args, run).write(to) : 0;
    if (to == nullptr && lane() == 0) args.offsets[run] = size;
  });
}

FERRO_LAUNCHER(encode_varints, EncodeVarintsArgs) {
  return for_each(stream, args.count + 1, [=] FERRO_DEVICE(int64_t i) {
    uint8_t* const to = args.out ? args.out + args.offsets[i] : nullptr;
    const int128_t value = i < args.count ? wide_integer_at(args.values, i) : 0;
    const int size = i < args.count ? put_varint(to, uint128_t(value) << 1 ^ value >> 127) : 0;
    if (to == nullptr) args.offsets[i] = size;
  });
}

FERRO_LAUNCHER(encode_bytes, EncodeBytesArgs) {
  const int64_t bytes = args.as_bits ? (args.count + 7) / 8 : args.count;
  return for_each(stream, bytes, [=] FERRO_DEVICE(int64_t at) {
    uint8_t* const to = args.out + at + at / kLiteralBytes + 1;
    if (at % kLiteralBytes == 0) to[-1] = -lesser(kLiteralBytes, bytes - at);
    uint8_t byte = args.as_bits ? 0 : args.values[at];
    for (int64_t i = 8 * at; args.as_bits && i < lesser(8 * at + 8, args.count); ++i) {
      byte |= (args.values[i] != 0) << (7 - i % 8);
    }
    *to = byte;
  });
}

FERRO_LAUNCHER(encode_timestamps, EncodeTimestampsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const int64_t micros = args.micros[i], millis = micros / 1000 - (micros % 1000 < 0);
    int64_t digits = (micros % 1'000'000 + 1'000'000) % 1'000'000 * 10;
    int zeros = digits != 0;
    for (; digits != 0 && digits % 10 == 0 && zeros < 7; ++zeros) digits /= 10;
    args.seconds[i] = millis / 1000 - args.epoch;
    args.nanos[i] = digits << 3 | zeros;
  });
}

}  // namespace FERRO_NAMESPACE
