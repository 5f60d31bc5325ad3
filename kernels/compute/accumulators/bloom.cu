#include "common/bloom.cuh"
#include "common/values.cuh"
#include "compute/accumulators/bloom.h"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(fill_bloom_filter, FillBloomFilterArgs) {
  if (args.input.storage == Storage::Bytes) {
    return for_each(stream, args.words, [=] FERRO_DEVICE(int64_t word) {
      const int64_t at = bloom::kHeaderBytes + 8 * word;
      uint64_t bits = 0;
      for (int32_t row = 0; row < args.rows; ++row) {
        if (!is_valid(args.input, row)) continue;
        const Bytes other = value_at<Bytes>(args.input, row);
        // Nothing is known of a filter of another size, so it might contain anything.
        const bool same_size = other.size == bloom::kHeaderBytes + 8 * args.words;
        bits |= same_size ? load_unaligned<uint64_t>(other.data + at) : UINT64_MAX;
      }
      memcpy(args.filter + at, &bits, sizeof bits);
      if (bits != 0) *args.any = 1;
    });
  }
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    if (!is_valid(args.input, row)) return;
    const int64_t value = value_at<int64_t>(args.input, row);
    bloom::all_bits(value, args.hashes, 0, args.words, [&](int64_t byte, uint8_t mask) {
      atomic_or(reinterpret_cast<uint32_t*>(args.filter) + byte / 4,
                uint32_t{mask} << byte % 4 * 8);
      return true;
    });
    if (*args.any == 0) *args.any = 1;
  });
}

}  // namespace FERRO_NAMESPACE
