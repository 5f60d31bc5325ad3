// Spark's HyperLogLog++ sketch: 2^precision registers of 6 bits, ten to a word.
#pragma once

#include "common/types.h"

constexpr int32_t kRegistersPerWord = 10;

// Adds each row to the sketch of its group. The input is one Int64 column of hashes, or one for
// each word of a sketch. `sketches` starts zeroed, and holds word `w` of a group at
// `w * groups + group`.
struct FillSketchesArgs {
  TableView input;
  bool of_sketches;
  const int32_t* ids;
  int32_t rows;
  int32_t groups;
  int32_t precision;
  uint64_t* sketches;
};
FERRO_LAUNCHER(fill_sketches, FillSketchesArgs);

// Writes Spark's estimate for each row of a table of words.
struct EstimateSketchesArgs {
  TableView sketches;
  int32_t rows;
  int32_t precision;
  // Linear counting is used up to here.
  double threshold;
  // `points` raw estimates, and the bias at each.
  const double* raw_estimates;
  const double* biases;
  int32_t points;
  int64_t* estimates;
};
FERRO_LAUNCHER(estimate_sketches, EstimateSketchesArgs);
