#include "compute/sort/words.cuh"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#else
#include <algorithm>
#include <numeric>
#endif

namespace FERRO_NAMESPACE {

FERRO_INLINE void widen(KeyExtent& extent, const ColumnView& column, int64_t row) {
  if (column.storage != Storage::Bytes) {
    const int64_t code = code_of(column, row, 0);
    extent.least = lesser(extent.least, code);
    extent.most = greater(extent.most, code);
    return;
  }
  const Bytes value = value_at<Bytes>(column, row);
  const Bytes first = is_valid(column, 0) ? value_at<Bytes>(column, 0) : Bytes{};
  const int64_t most = lesser(extent.shared_bytes, lesser(value.size, first.size));
  int64_t shared = 0;
  while (shared < most && value.data[shared] == first.data[shared]) ++shared;
  extent.shared_bytes = shared;
  extent.most_bytes = greater(extent.most_bytes, value.size);
}

FERRO_LAUNCHER(measure_keys, MeasureKeysArgs) {
  const int64_t threads = kOnGpu ? (args.rows + 31) / 32 : 1;
  return for_each(stream, threads, [=] FERRO_DEVICE(int64_t thread) {
    const auto lower = [](int64_t* at, int64_t to) {
      return to < atomic_load(at) && atomic_min(at, to);
    };
    const auto raise = [](int64_t* at, int64_t to) {
      return to > atomic_load(at) && atomic_max(at, to);
    };
    for (int32_t c = 0; c < args.keys.count; ++c) {
      const ColumnView column = args.keys.columns[c];
      KeyExtent* const all = args.extents + c;
      KeyExtent own{INT64_MAX, INT64_MIN, atomic_load(&all->shared_bytes), 0};
      for (int64_t row = thread; row < args.rows; row += threads) {
        if (is_valid(column, row)) widen(own, column, row);
      }
      lower(&all->least, own.least);
      raise(&all->most, own.most);
      lower(&all->shared_bytes, own.shared_bytes);
      raise(&all->most_bytes, own.most_bytes);
    }
  });
}

FERRO_LAUNCHER(sort_by_word, SortByWordArgs) {
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    args.words[i] = word_of(args.word, args.order[i]);
  }));
#ifdef __CUDACC__
  cub::DoubleBuffer<uint64_t> words(args.words, args.words + args.rows);
  cub::DoubleBuffer<int32_t> order(args.order, args.spare_order);
  size_t bytes = args.scratch.bytes;
  FERRO_TRY(cub::DeviceRadixSort::SortPairs(args.scratch.data, bytes, words, order, args.rows, 0,
                                            args.word.bits, cudaStream_t(stream)));
  const int32_t* const sorted = order.Current();
#else
  constexpr int kDigitBits = 8, kDigits = 1 << kDigitBits;
  uint64_t *words = args.words, *next_words = args.words + args.rows;
  int32_t *sorted = args.order, *next_order = args.spare_order;
  for (int shift = 0; shift < args.word.bits; shift += kDigitBits) {
    int32_t starts[kDigits] = {};
    for (int32_t i = 0; i < args.rows; ++i) ++starts[(words[i] >> shift) % kDigits];
    std::exclusive_scan(starts, starts + kDigits, starts, 0);
    for (int32_t i = 0; i < args.rows; ++i) {
      const int32_t to = starts[(words[i] >> shift) % kDigits]++;
      next_words[to] = words[i];
      next_order[to] = sorted[i];
    }
    std::swap(words, next_words);
    std::swap(sorted, next_order);
  }
#endif
  return for_each(stream, sorted == args.order ? 0 : args.rows,
                  [=] FERRO_DEVICE(int64_t i) { args.order[i] = sorted[i]; });
}

}  // namespace FERRO_NAMESPACE
