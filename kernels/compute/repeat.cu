#include "compute/repeat.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(count_repeats, CountRepeatsArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    const bool present = row < args.rows && is_valid(args.counts, row);
    args.starts[row] = present ? greater<int64_t>(integer_at(args.counts, row), 0) : 0;
  });
}

FERRO_LAUNCHER(list_repeats, ListRepeatsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const int64_t at = args.first + i;
    const int32_t row =
        partition_point(0, args.rows, [&](int32_t r) { return args.starts[r + 1] <= at; });
    args.sources[i] = row;
    args.copies[i] = at - args.starts[row];
  });
}

}  // namespace FERRO_NAMESPACE
