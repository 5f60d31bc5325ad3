#include "compute/join/band.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE bool holds(const InequalityView& it, int32_t build_row, int32_t probe_row) {
  if (!is_valid(it.build, build_row) || !is_valid(it.probe, probe_row)) return false;
  const int order = compare_values(it.build, build_row, it.probe, probe_row);
  return order == 0 ? !it.is_strict : (order < 0) == it.build_is_lower;
}

FERRO_LAUNCHER(extend_leaders, ExtendLeadersArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t at) {
    const int32_t own = args.from[at], earlier = args.from[greater<int64_t>(at - args.distance, 0)];
    const ColumnView values = args.inequality.build;
    const Direction best_first{!args.inequality.build_is_lower, false};
    const bool leads = args.group_of_row[earlier] == args.group_of_row[own] &&
                       compare_in_order(values, earlier, values, own, best_first) < 0;
    args.to[at] = leads ? earlier : own;
  });
}

FERRO_LAUNCHER(find_bands, FindBandsArgs) {
  return for_each(stream, args.probe_rows, [=] FERRO_DEVICE(int64_t row) {
    const int32_t group = args.groups[row], start = group < 0 ? 0 : args.offsets[group];
    const int32_t end =
        partition_point(start, group < 0 ? 0 : args.offsets[group + 1],
                        [&](int32_t at) { return holds(args.first, args.order[at], row); });
    args.bands[2 * row + 1] = end;
    args.bands[2 * row] = partition_point(start, args.leaders ? end : start, [&](int32_t at) {
      return !holds(args.second, args.leaders[at], row);
    });
  });
}

}  // namespace FERRO_NAMESPACE
