// Every formula has its operations in Spark's order, so that small groups match it to the bit.
#include "compute/accumulators/statistics.h"
#include "compute/aggregate/folding.cuh"

namespace FERRO_NAMESPACE {

struct CentralMoments {
  double n, mean, m2, m3, m4, unused;

  FERRO_INLINE CentralMoments with(double value) const {
    const double count = n + 1, delta = value - mean, step = delta / count;
    const double delta2 = delta * delta, step2 = step * step;
    const double second = m2 + delta * (delta - step);
    const double third = m3 - 3 * step * second + delta * (delta2 - step2);
    const double fourth =
        m4 - 4 * step * third - 6 * step2 * second + delta * (delta * delta2 - step * step2);
    return {count, mean + step, second, third, fourth, 0};
  }

  FERRO_INLINE CentralMoments merged(const CentralMoments& b) const {
    const double count = n + b.n, delta = b.mean - mean, step = count == 0 ? 0 : delta / count;
    const double third =
        m3 + b.m3 + step * step * delta * n * b.n * (n - b.n) + 3 * step * (n * b.m2 - b.n * m2);
    const double fourth =
        m4 + b.m4 + step * step * step * delta * n * b.n * (n * n - n * b.n + b.n * b.n) +
        6 * step * step * (n * n * b.m2 + b.n * b.n * m2) + 4 * step * (n * b.m3 - b.n * m3);
    return {count, mean + step * b.n, m2 + b.m2 + delta * step * n * b.n, third, fourth, 0};
  }
};

struct CoMoments {
  double n, x_mean, y_mean, xy, xx, yy;

  FERRO_INLINE CoMoments with(double x, double y) const {
    const double count = n + 1, dx = x - x_mean, dy = y - y_mean;
    const double new_x = x_mean + dx / count, new_y = y_mean + dy / count;
    return {
        count, new_x, new_y, xy + dx * (y - new_y), xx + dx * (x - new_x), yy + dy * (y - new_y)};
  }

  FERRO_INLINE CoMoments merged(const CoMoments& b) const {
    const double count = n + b.n, dx = b.x_mean - x_mean, dy = b.y_mean - y_mean;
    const double x_step = count == 0 ? 0 : dx / count, y_step = count == 0 ? 0 : dy / count;
    return {count,
            x_mean + x_step * b.n,
            y_mean + y_step * b.n,
            xy + b.xy + dx * y_step * n * b.n,
            xx + b.xx + dx * x_step * n * b.n,
            yy + b.yy + dy * y_step * n * b.n};
  }
};

struct StatisticFolder {
  StatisticReducer reducer;

  FERRO_INLINE Statistic merge(const Statistic& a, const Statistic& b) const {
    if (reducer.paired) {
      return bit_cast<Statistic>(bit_cast<CoMoments>(a).merged(bit_cast<CoMoments>(b)));
    }
    return bit_cast<Statistic>(bit_cast<CentralMoments>(a).merged(bit_cast<CentralMoments>(b)));
  }

  FERRO_INLINE Statistic combine(const Statistic& a, const Statistic& b) const {
    return a.fields[0] == 0 ? b : b.fields[0] == 0 ? a : merge(a, b);
  }

  FERRO_INLINE Statistic add_row(const Statistic& so_far, int32_t row) const {
    if (reducer.input != StatisticInput::Values) {
      Statistic other{};
      for (int i = 0; i < kStatisticFields; ++i) {
        if (i < reducer.width) other.fields[i] = value_at<double>(reducer.inputs[i], row);
      }
      const bool as_spark = reducer.input == StatisticInput::Buffers;
      return as_spark ? merge(so_far, other) : combine(so_far, other);
    }
    if (!is_valid(reducer.inputs[0], row) || !is_valid(reducer.inputs[1], row)) return so_far;
    const double x = value_at<double>(reducer.inputs[0], row);
    if (!reducer.paired) return bit_cast<Statistic>(bit_cast<CentralMoments>(so_far).with(x));
    const double y = value_at<double>(reducer.inputs[1], row);
    return bit_cast<Statistic>(bit_cast<CoMoments>(so_far).with(x, y));
  }

  FERRO_INLINE void write(const Statistic& total, int64_t at) const {
    for (int i = 0; i < kStatisticFields; ++i) {
      if (i < reducer.width) reducer.out[i][at] = total.fields[i];
    }
  }
};

FERRO_LAUNCHER(group_statistics, GroupStatisticsArgs) {
  return fold_in_order(stream, StatisticFolder{args.reducer}, args.grouped, args.spare);
}

FERRO_LAUNCHER(frame_statistics, FrameStatisticsArgs) {
  return fold_frames(stream, StatisticFolder{args.reducer}, args.framed, args.tree);
}

}  // namespace FERRO_NAMESPACE
