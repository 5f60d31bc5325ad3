#include "common/search.cuh"
#include "compute/accumulators/quantiles.h"
#include "compute/accumulators/summary.cuh"

namespace FERRO_NAMESPACE {

// The ranks of one group's samples, from 1.
struct Spacing {
  int64_t total;
  int64_t slack;

  FERRO_INLINE Spacing(const SampledGroups& it, int32_t group)
      : total(it.counts_before[it.offsets[group + 1]] - it.counts_before[it.offsets[group]]),
        slack(it.share * total) {}

  FERRO_INLINE int64_t step() const { return greater<int64_t>(slack, 1); }
  FERRO_INLINE int64_t samples() const {
    return total == 0 ? 0 : (total - 2 + step()) / step() + 1;
  }
  FERRO_INLINE int64_t rank(int64_t place) const {
    return place < 0 ? 0 : lesser(1 + place * step(), total);
  }
};

FERRO_LAUNCHER(count_samples, CountSamplesArgs) {
  return for_each(stream, args.sampled.groups, [=] FERRO_DEVICE(int64_t group) {
    args.counts[group] = Spacing(args.sampled, group).samples();
  });
}

FERRO_LAUNCHER(pick_samples, PickSamplesArgs) {
  const SampledGroups sampled = args.sampled;
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t at) {
    const int32_t group = args.owners[at], begin = sampled.offsets[group];
    const Spacing spacing(sampled, group);
    const int64_t rank = spacing.rank(args.places[at]);
    args.picks[at] = partition_point(begin, sampled.offsets[group + 1] - 1, [&](int32_t i) {
      return sampled.counts_before[i + 1] - sampled.counts_before[begin] < rank;
    });
    args.gaps[at] = rank - spacing.rank(args.places[at] - 1);
  });
}

FERRO_LAUNCHER(write_summaries, WriteSummariesArgs) {
  using summary::kPartBytes, summary::put;
  const PickSamplesArgs picked = args.picked;
  FERRO_TRY(for_each(stream, picked.sampled.groups, [=] FERRO_DEVICE(int64_t group) {
    const Spacing spacing(picked.sampled, group);
    const int32_t samples_before =
        partition_point(0, picked.count, [&](int32_t at) { return picked.owners[at] < group; });
    uint8_t* to = args.heap + (group + samples_before) * kPartBytes;
    args.buffers[group] = {to, (1 + spacing.samples()) * kPartBytes};
    to = put(put(to, summary::kCompressThreshold), bit_cast<int64_t>(args.error));
    put<int32_t>(put(to, spacing.total), spacing.samples());
  }));
  return for_each(stream, picked.count, [=] FERRO_DEVICE(int64_t at) {
    const Spacing spacing(picked.sampled, picked.owners[at]);
    const int64_t rank = spacing.rank(picked.places[at]);
    const int64_t doubt = rank == 1 ? 0 : lesser(spacing.slack, spacing.total - rank);
    uint8_t* const to = args.heap + (picked.owners[at] + 1 + at) * kPartBytes;
    put(put(put(to, bit_cast<int64_t>(args.values[picked.picks[at]])), picked.gaps[at]), doubt);
  });
}

}  // namespace FERRO_NAMESPACE
