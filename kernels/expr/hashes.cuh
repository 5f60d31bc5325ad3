// Spark's `hash` and `xxhash64` of one value, and the probe of its bloom filter.
#pragma once

#include "common/bloom.cuh"
#include "expr/call.cuh"

namespace FERRO_NAMESPACE {

struct Murmur3 {
  static FERRO_INLINE int64_t of_int(int32_t value, int64_t seed) {
    return murmur3::of_int(value, seed);
  }
  static FERRO_INLINE int64_t of_long(int64_t value, int64_t seed) {
    return murmur3::of_long(value, seed);
  }
  static FERRO_INLINE int64_t of_bytes(Bytes value, int64_t seed) {
    return murmur3::of_bytes(value, seed);
  }
};

// XXH64. A number hashes as its little-endian bytes.
class XxHash64 {
 public:
  static FERRO_INLINE int64_t of_int(int32_t value, int64_t seed) {
    return finish(take_4(seed + kPrime5 + 4, value));
  }

  static FERRO_INLINE int64_t of_long(int64_t value, int64_t seed) {
    return finish(take_8(seed + kPrime5 + 8, value));
  }

  static FERRO_INLINE int64_t of_bytes(Bytes value, int64_t seed) {
    const uint8_t* at = value.data;
    const uint8_t* const end = at + value.size;
    uint64_t hash = seed + kPrime5;
    if (value.size >= 32) {
      uint64_t lanes[4] = {seed + kPrime1 + kPrime2, seed + kPrime2, uint64_t(seed),
                           seed - kPrime1};
      for (; end - at >= 32; at += 32) {
        for (int i = 0; i < 4; ++i) lanes[i] = stir(lanes[i], load_unaligned<uint64_t>(at + 8 * i));
      }
      hash =
          rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
      for (int i = 0; i < 4; ++i) hash = (hash ^ stir(0, lanes[i])) * kPrime1 + kPrime4;
    }
    hash += value.size;
    for (; end - at >= 8; at += 8) hash = take_8(hash, load_unaligned<uint64_t>(at));
    for (; end - at >= 4; at += 4) hash = take_4(hash, load_unaligned<uint32_t>(at));
    for (; at < end; ++at) hash = rotate(hash ^ *at * kPrime5, 11) * kPrime1;
    return finish(hash);
  }

 private:
  static constexpr uint64_t kPrime1 = 0x9e3779b185ebca87;
  static constexpr uint64_t kPrime2 = 0xc2b2ae3d27d4eb4f;
  static constexpr uint64_t kPrime3 = 0x165667b19e3779f9;
  static constexpr uint64_t kPrime4 = 0x85ebca77c2b2ae63;
  static constexpr uint64_t kPrime5 = 0x27d4eb2f165667c5;

  static FERRO_INLINE uint64_t rotate(uint64_t bits, int by) {
    return bits << by | bits >> (64 - by);
  }
  static FERRO_INLINE uint64_t stir(uint64_t lane, uint64_t word) {
    return rotate(lane + word * kPrime2, 31) * kPrime1;
  }
  static FERRO_INLINE uint64_t take_8(uint64_t hash, uint64_t word) {
    return rotate(hash ^ stir(0, word), 27) * kPrime1 + kPrime4;
  }
  static FERRO_INLINE uint64_t take_4(uint64_t hash, uint32_t word) {
    return rotate(hash ^ word * kPrime1, 23) * kPrime2 + kPrime3;
  }
  static FERRO_INLINE uint64_t finish(uint64_t hash) {
    hash = (hash ^ hash >> 33) * kPrime2;
    hash = (hash ^ hash >> 29) * kPrime3;
    return hash ^ hash >> 32;
  }
};

template <class Hash>
FERRO_NOINLINE int64_t hash_wide_value(Value value, Storage storage, int64_t seed) {
  uint8_t buffer[16];
  const bool is_text = storage == Storage::Bytes;
  return Hash::of_bytes(is_text ? value.bytes : murmur3::hashed_bytes(value.integer, buffer), seed);
}

template <class Hash>
FERRO_INLINE int64_t hash_value(const Value& value, Storage storage, int64_t seed) {
  switch (storage) {
    case Storage::Int64:
      return Hash::of_long(value.int64(), seed);
    case Storage::Float32:
      return Hash::of_int(murmur3::hashed_bits(static_cast<float>(value.real)), seed);
    case Storage::Float64:
      return Hash::of_long(murmur3::hashed_bits(value.real), seed);
    case Storage::Int128:
    case Storage::Bytes:
      return hash_wide_value<Hash>(value, storage, seed);
    default:
      return Hash::of_int(value.int32(), seed);
  }
}

FERRO_INLINE bool might_contain(Bytes filter, int64_t value) {
  const auto header = [&](int field) {
    const uint8_t* const at = filter.data + 4 * field;
    return static_cast<int32_t>(uint32_t{at[0]} << 24 | at[1] << 16 | at[2] << 8 | at[3]);
  };
  const int64_t words = (filter.size - bloom::kHeaderBytes) / 8;
  return bloom::all_bits(value, header(1), header(2), words, [&](int64_t byte, uint8_t mask) {
    return (filter.data[byte] & mask) != 0;
  });
}

}  // namespace FERRO_NAMESPACE
