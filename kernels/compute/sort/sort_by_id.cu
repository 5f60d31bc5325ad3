#include "compute/rows.cuh"

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#else
#include <algorithm>
#include <numeric>
#endif

namespace FERRO_NAMESPACE {

#ifdef __CUDACC__

FERRO_LAUNCHER(sort_by_id, SortByIdArgs) {
  int32_t* rows = args.spare;
  auto* sorted = reinterpret_cast<uint32_t*>(args.spare + args.rows);
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) { rows[i] = i; }));
  int bits = 1;
  while (int64_t{1} << bits < args.id_count) ++bits;
  size_t bytes = args.scratch.bytes;
  FERRO_TRY(cub::DeviceRadixSort::SortPairs(
      args.scratch.data, bytes, reinterpret_cast<const uint32_t*>(args.ids), sorted, rows,
      args.order, args.rows, 0, bits, cudaStream_t(stream)));
  return for_each(stream, args.id_count + 1, [=] FERRO_DEVICE(int64_t id) {
    args.offsets[id] = partition_point(0, args.rows, [&](int32_t i) { return sorted[i] < id; });
  });
}

#else

FERRO_LAUNCHER(sort_by_id, SortByIdArgs) {
  int32_t* const end = args.offsets + args.id_count + 1;
  std::fill(args.offsets, end, 0);
  for (int32_t row = 0; row < args.rows; ++row) ++args.offsets[args.ids[row]];
  std::partial_sum(args.offsets, end, args.offsets);
  for (int32_t row = args.rows - 1; row >= 0; --row)
    args.order[--args.offsets[args.ids[row]]] = row;
  return 0;
}

#endif

}  // namespace FERRO_NAMESPACE
