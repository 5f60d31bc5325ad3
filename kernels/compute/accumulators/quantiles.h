// Samples of each group's values at evenly spaced ranks, and Spark's buffer of them.
#pragma once

#include "common/types.h"

// Each group's distinct values, in order. Its samples are its first and its last value, and others
// whose ranks are `share` of its count apart.
struct SampledGroups {
  const int32_t* offsets;
  int32_t groups;
  // The prefix sum of how often each value occurs.
  const int64_t* counts_before;
  double share;
};

struct CountSamplesArgs {
  SampledGroups sampled;
  int64_t* counts;
};
FERRO_LAUNCHER(count_samples, CountSamplesArgs);

// For sample number `places[i]` of group `owners[i]`, writes which value it is, and how far its
// rank is from that of the sample before.
struct PickSamplesArgs {
  SampledGroups sampled;
  const int32_t* owners;
  const int32_t* places;
  int32_t count;
  int32_t* picks;
  int64_t* gaps;
};
FERRO_LAUNCHER(pick_samples, PickSamplesArgs);

// Writes each group's `QuantileSummaries`, and a view of it. The heap has 24 bytes for each group
// and each sample. A sample's true rank may be `share` of the count above the one it was picked
// for.
struct WriteSummariesArgs {
  PickSamplesArgs picked;
  const double* values;
  double error;
  uint8_t* heap;
  Bytes* buffers;
};
FERRO_LAUNCHER(write_summaries, WriteSummariesArgs);
