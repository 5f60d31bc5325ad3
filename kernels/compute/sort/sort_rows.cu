#include "compute/sort/words.cuh"

#ifdef __CUDACC__
#include <cub/device/device_merge_sort.cuh>
#else
#include <algorithm>
#endif

namespace FERRO_NAMESPACE {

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
    args.items[row] = {word_of(args.prefix, row), int32_t(row)};
  }));
  const SortsBefore sorts_before{args.prefix.keys, args.directions};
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

FERRO_LAUNCHER(mark_up_to, MarkUpToArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.flags[row] = compare_rows(args.keys, row, args.bound, 0, args.directions) <= 0;
  });
}

}  // namespace FERRO_NAMESPACE
