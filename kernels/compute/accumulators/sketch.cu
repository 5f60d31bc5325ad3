#include "common/values.cuh"
#include "compute/accumulators/sketch.h"

namespace FERRO_NAMESPACE {

constexpr int kRegisterBits = 6;
constexpr uint64_t kRegisterMask = (1 << kRegisterBits) - 1;

// Raises each register of a word to that of `other`. A sketch soon stops changing, so most rows
// only look.
FERRO_INLINE void raise_registers(uint64_t* word, uint64_t other) {
  for (uint64_t seen = atomic_load(word);;) {
    uint64_t raised = 0;
    for (int i = 0; i < kRegistersPerWord; ++i) {
      const uint64_t mask = kRegisterMask << kRegisterBits * i;
      raised |= greater(seen & mask, other & mask);
    }
    if (raised == seen) return;
    const uint64_t found = atomic_cas(word, seen, raised);
    if (found == seen) return;
    seen = found;
  }
}

FERRO_LAUNCHER(fill_sketches, FillSketchesArgs) {
  if (args.of_sketches) {
    return for_each(stream, int64_t{args.rows} * args.input.count, [=] FERRO_DEVICE(int64_t i) {
      const int64_t word = i / args.rows, row = i % args.rows;
      const uint64_t registers = value_at<uint64_t>(args.input.columns[word], row);
      if (registers == 0) return;
      raise_registers(args.sketches + word * args.groups + args.ids[row], registers);
    });
  }
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const ColumnView hashes = args.input.columns[0];
    if (!is_valid(hashes, row)) return;
    const uint64_t hash = value_at<uint64_t>(hashes, row);
    const int64_t index = hash >> (64 - args.precision);
    const uint64_t rest = hash << args.precision | uint64_t{1} << (args.precision - 1);
    const uint64_t rank = leading_zeros(rest) + 1;
    raise_registers(args.sketches + index / kRegistersPerWord * args.groups + args.ids[row],
                    rank << kRegisterBits * (index % kRegistersPerWord));
  });
}

// The tables are not quite sorted, so this has to probe just where Java's binary search does.
FERRO_INLINE int32_t java_binary_search(const double* values, int32_t count, double wanted) {
  int32_t low = 0;
  for (int32_t high = count - 1; low <= high;) {
    const int32_t middle = (low + high) / 2;
    if (values[middle] == wanted) return middle;
    if (values[middle] < wanted) {
      low = middle + 1;
    } else {
      high = middle - 1;
    }
  }
  return low;
}

// The mean bias of the six nearest points.
FERRO_INLINE double bias_at(const EstimateSketchesArgs& args, double raw) {
  constexpr int32_t kNeighbours = 6;
  const auto distance = [&](int32_t point) {
    const double gap = raw - args.raw_estimates[point];
    return gap * gap;
  };
  const int32_t nearest = java_binary_search(args.raw_estimates, args.points, raw);
  int32_t begin = greater(nearest - kNeighbours + 1, 0);
  int32_t end = lesser(begin + kNeighbours, args.points);
  for (; end < args.points && distance(end) < distance(begin); ++end) ++begin;
  double total = 0;
  for (int32_t point = begin; point < end; ++point) total += args.biases[point];
  return total / (end - begin);
}

FERRO_LAUNCHER(estimate_sketches, EstimateSketchesArgs) {
  const int32_t m = 1 << args.precision;
  const double alpha = m == 16   ? 0.673
                       : m == 32 ? 0.697
                       : m == 64 ? 0.709
                                 : 0.7213 / (1 + 1.079 / m);
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    double inverse = 0, zeros = 0;
    for (int32_t first = 0; first < m; first += kRegistersPerWord) {
      uint64_t word = value_at<uint64_t>(args.sketches.columns[first / kRegistersPerWord], row);
      for (int32_t i = first; i < first + kRegistersPerWord && i < m; ++i) {
        const uint64_t rank = word & kRegisterMask;
        inverse += bit_cast<double>((1023 - rank) << 52);  // 2^-rank
        zeros += rank == 0;
        word >>= kRegisterBits;
      }
    }
    const double raw = alpha * m * m / inverse;
    const double linear = zeros > 0 ? m * log(m / zeros) : 0;
    const bool is_small = zeros > 0 && (linear <= args.threshold || raw <= 2.5 * m);
    const double estimate = is_small ? linear : raw < 5.0 * m ? raw - bias_at(args, raw) : raw;
    args.estimates[row] = static_cast<int64_t>(floor(estimate + 0.5));
  });
}

}  // namespace FERRO_NAMESPACE
