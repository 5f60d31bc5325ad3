#include "column/scan.h"
#include "common/values.cuh"

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#else
#include <numeric>
#endif

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(mark_blocks, MarkBlocksArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    if (args.indices[i] >= 0) args.flags[args.indices[i] / args.block_rows] = 1;
  });
}

struct IsTrue {
  ColumnView mask;
  FERRO_INLINE bool operator()(int32_t row) const {
    return is_valid(mask, row) & (value_at<int8_t>(mask, row) != 0);
  }
};

#ifdef __CUDACC__

FERRO_LAUNCHER(prefix_sum, PrefixSumArgs) {
  size_t bytes = args.scratch.bytes;
  return cub::DeviceScan::ExclusiveSum(args.scratch.data, bytes, args.values, args.count,
                                       cudaStream_t(stream));
}

FERRO_LAUNCHER(select, SelectArgs) {
  size_t bytes = args.scratch.bytes;
  return cub::DeviceSelect::If(args.scratch.data, bytes, thrust::counting_iterator<int32_t>(0),
                               args.indices, args.selected, args.rows, IsTrue{args.mask},
                               cudaStream_t(stream));
}

#else

FERRO_LAUNCHER(prefix_sum, PrefixSumArgs) {
  std::exclusive_scan(args.values, args.values + args.count, args.values, int64_t{0});
  return 0;
}

FERRO_LAUNCHER(select, SelectArgs) {
  int32_t selected = 0;
  for (int32_t row = 0; row < args.rows; ++row) {
    args.indices[selected] = row;
    selected += IsTrue{args.mask}(row);
  }
  *args.selected = selected;
  return 0;
}

#endif

}  // namespace FERRO_NAMESPACE
