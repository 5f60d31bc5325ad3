#include "compute/rows.cuh"

#ifdef __CUDACC__
#include <cub/device/device_merge_sort.cuh>
#else
#include <algorithm>
#endif

namespace FERRO_NAMESPACE {

// A number that never falls as the value rises. Different values may share one.
FERRO_INLINE uint64_t ascending_prefix(const ColumnView& column, int64_t row) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if (column.storage == Storage::Bytes) {
    const Bytes value = value_at<Bytes>(column, row);
    uint64_t prefix = 0;
    for (int i = 0; i < 8; ++i) prefix = prefix << 8 | (i < value.size ? value.data[i] : 0);
    return prefix;
  }
  if (column.storage == Storage::Float32 || column.storage == Storage::Float64) {
    const uint64_t bits = murmur3::hashed_bits(float_at(column, row));
    return bits & kSign ? ~bits : bits | kSign;
  }
  const int128_t value = wide_integer_at(column, row);
  return uint64_t(greater<int128_t>(lesser<int128_t>(value, INT64_MAX), INT64_MIN)) ^ kSign;
}

struct SortsBefore {
  TableView keys;
  const Direction* directions;

  FERRO_INLINE bool operator()(const SortItem& a, const SortItem& b) const {
    if (a.prefix != b.prefix) return a.prefix < b.prefix;
    const int order = compare_rows(keys, a.row, keys, b.row, directions);
    return order != 0 ? order < 0 : a.row < b.row;
  }
};

FERRO_LAUNCHER(sort_rows, SortRowsArgs) {
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const ColumnView first = args.keys.columns[0];
    const Direction direction = args.directions[0];
    uint64_t prefix = direction.nulls_first ? 0 : UINT64_MAX;
    if (is_valid(first, row)) {
      prefix = direction.descending ? ~ascending_prefix(first, row) : ascending_prefix(first, row);
    }
    args.items[row] = {prefix, int32_t(row)};
  }));
  const SortsBefore sorts_before{args.keys, args.directions};
#ifdef __CUDACC__
  size_t bytes = args.scratch.bytes;
  FERRO_TRY(cub::DeviceMergeSort::SortKeys(args.scratch.data, bytes, args.items, args.rows,
                                           sorts_before, cudaStream_t(stream)));
#else
  std::stable_sort(args.items, args.items + args.rows, sorts_before);
#endif
  return for_each(stream, args.rows,
                  [=] FERRO_DEVICE(int64_t i) { args.order[i] = args.items[i].row; });
}

}  // namespace FERRO_NAMESPACE
