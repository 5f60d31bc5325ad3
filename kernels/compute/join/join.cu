#include "compute/join/join.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE int32_t size_of_group(MembersView members, int32_t id) {
  return members.offsets ? members.offsets[id + 1] - members.offsets[id] : 1;
}

FERRO_INLINE int32_t partner(const ListPairsArgs& args, int32_t id, int32_t number) {
  const int32_t* offsets = args.members.offsets;
  if (id < 0 || !offsets) return id;
  return args.members.order[args.last_first ? offsets[id + 1] - 1 - number : offsets[id] + number];
}

FERRO_LAUNCHER(count_pairs, CountPairsArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    if (row == args.rows || (args.verdicts && args.verdicts[row] != kUnsettled)) {
      args.counts[row] = 0;
      return;
    }
    const int32_t id = args.ids[row];
    args.counts[row] =
        id < 0 ? args.unmatched
               : greater(lesser(size_of_group(args.members, id), args.end) - args.skip, 0);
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
      args.probe_rows[i] = row;
      args.build_rows[i] = partner(args, args.ids[row], args.skip + (pair - args.starts[row]));
    }
  });
}

FERRO_LAUNCHER(settle, SettleArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const bool is_known = is_valid(args.outcomes, i);
    if (is_known ? !value_at<int8_t>(args.outcomes, i) : !args.may_fail) return;
    int64_t* const verdict = args.verdicts + args.probe_rows[i];
    const int64_t mine = 2 * (args.first_rank + i) + is_known;
    if (mine < atomic_load(verdict)) atomic_min(verdict, mine);
  });
}

FERRO_LAUNCHER(read_verdicts, ReadVerdictsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.flags[row] = args.verdicts[row] != kUnsettled && args.verdicts[row] % 2 == args.matches;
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
