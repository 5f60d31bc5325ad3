#include "compute/join.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(count_pairs, CountPairsArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    if (row == args.rows) {
      args.counts[row] = 0;
      return;
    }
    const int32_t id = args.ids[row];
    const int32_t* offsets = args.members.offsets;
    args.counts[row] = id < 0 ? args.unmatched : offsets[id + 1] - offsets[id];
  });
}

FERRO_LAUNCHER(list_pairs, ListPairsArgs) {
  // The host has one thread, which walks on from its first search.
  const int32_t run = kOnGpu ? 1 : args.count;
  return for_each(stream, kOnGpu ? args.count : 1, [=] FERRO_DEVICE(int64_t begin) {
    const int64_t first = args.first + begin;
    int32_t row =
        partition_point(0, args.rows, [&](int32_t r) { return args.starts[r + 1] <= first; });
    for (int64_t i = begin; i < begin + run; ++i) {
      const int64_t pair = args.first + i;
      while (args.starts[row + 1] <= pair) ++row;
      const int32_t id = args.ids[row];
      args.probe_rows[i] = row;
      args.build_rows[i] =
          id < 0 ? -1 : args.members.order[args.members.offsets[id] + (pair - args.starts[row])];
    }
  });
}

FERRO_LAUNCHER(mark, MarkArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    if (args.indices[i] >= 0) args.flags[args.indices[i]] = 1;
  });
}

FERRO_LAUNCHER(mark_where, MarkWhereArgs) {
  return for_each(stream, args.count,
                  [=] FERRO_DEVICE(int64_t i) { args.flags[i] |= args.found[i]; });
}

FERRO_LAUNCHER(negate, NegateArgs) {
  return for_each(stream, args.count,
                  [=] FERRO_DEVICE(int64_t i) { args.negated[i] = !args.flags[i]; });
}

}  // namespace FERRO_NAMESPACE
