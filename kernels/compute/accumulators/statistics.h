// The buffers of skewness, kurtosis, covariance and correlation.
#pragma once

#include "common/types.h"
#include "compute/aggregate/reduce.h"

constexpr int32_t kStatisticFields = 6;

// Of one variable: the count, the mean, and the sums of deviations to the powers 2, 3 and 4.
// Of two: the count, the means of x and y, and the sums of the products of deviations xy, xx, yy.
struct Statistic {
  double fields[kStatisticFields];
};

enum class StatisticInput : uint8_t {
  // The variables. A row counts if none is null.
  Values,
  // The first `width` fields, merged as Spark merges buffers.
  Buffers,
  // The same, but a lone state keeps its bits.
  States,
};

// All columns are Float64.
struct StatisticReducer {
  bool paired;
  StatisticInput input;
  int32_t width;
  ColumnView inputs[kStatisticFields];
  double* out[kStatisticFields];  // the first `width`
};

struct GroupStatisticsArgs {
  StatisticReducer reducer;
  GroupedRows grouped;
  Statistic* spare;  // one for each row
};
FERRO_LAUNCHER(group_statistics, GroupStatisticsArgs);

struct FrameStatisticsArgs {
  StatisticReducer reducer;
  FramedRows framed;
  Statistic* tree;  // rows / (kFanOut - 1)
};
FERRO_LAUNCHER(frame_statistics, FrameStatisticsArgs);
