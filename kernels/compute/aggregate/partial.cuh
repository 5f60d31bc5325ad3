// The arithmetic of each fold. A Partial's words are:
//
// | Fold               | Words                                              |
// |--------------------|----------------------------------------------------|
// | Count, SumCounts   | the count                                          |
// | ExactSum           | a 192-bit two's complement total; any value seen   |
// | FloatSum, the bits | the total; two unused; any value seen              |
// | those that pick    | the row plus one                                   |
// | the moments        | count, mean and m2, as doubles                     |
#pragma once

#include "common/values.cuh"
#include "compute/aggregate/reduce.h"

namespace FERRO_NAMESPACE {

constexpr int kSeenWord = 3;

struct Moments {
  double count, mean, m2;
};

FERRO_INLINE double as_double(uint64_t word) { return bit_cast<double>(word); }
FERRO_INLINE uint64_t as_word(double value) { return bit_cast<uint64_t>(value); }

FERRO_INLINE Moments moments_of(const Partial& partial) {
  return {as_double(partial.words[0]), as_double(partial.words[1]), as_double(partial.words[2])};
}

FERRO_INLINE Partial partial_of(Moments moments) {
  return {{as_word(moments.count), as_word(moments.mean), as_word(moments.m2), 0}};
}

// Welford's step and Chan's merge, with the operations in Spark's order.
FERRO_INLINE Moments add_value(Moments so_far, double value) {
  const double count = so_far.count + 1, delta = value - so_far.mean, step = delta / count;
  return {count, so_far.mean + step, so_far.m2 + delta * (delta - step)};
}

FERRO_INLINE Moments merge(Moments a, Moments b) {
  const double count = a.count + b.count, delta = b.mean - a.mean;
  const double step = count == 0 ? 0 : delta / count;
  return {count, a.mean + step * b.count, a.m2 + b.m2 + delta * step * a.count * b.count};
}

// Whether a picking fold prefers `row` to `other`. Of equal values, Spark's `min` and `max`
// keep the first.
FERRO_INLINE bool beats(const Reducer& reducer, int32_t row, int32_t other) {
  if (other < 0) return true;
  if (reducer.fold == Fold::Last) return row > other;
  if (reducer.fold == Fold::First) return row < other;
  const int order = compare_values(reducer.inputs[0], row, reducer.inputs[0], other);
  if (order != 0)
    return (order < 0) == (reducer.fold == Fold::Min || reducer.fold == Fold::LastMin);
  return reducer.fold == Fold::Min || reducer.fold == Fold::Max ? row < other : row > other;
}

FERRO_INLINE uint128_t low_words(const Partial& partial) {
  return uint128_t{partial.words[1]} << 64 | partial.words[0];
}

// The reduction of one valid row, for any fold but the moments.
FERRO_INLINE Partial of_row(const Reducer& reducer, int32_t row) {
  switch (reducer.fold) {
    case Fold::Count:
      return {{1}};
    case Fold::SumCounts:
      return {{value_at<uint64_t>(reducer.inputs[0], row)}};
    case Fold::ExactSum: {
      const int128_t low = wide_integer_at(reducer.inputs[0], row);
      const int64_t high = reducer.inputs[1].values ? value_at<int64_t>(reducer.inputs[1], row) : 0;
      return {{uint64_t(low), uint64_t(low >> 64), uint64_t(high - (low < 0)), 1}};
    }
    case Fold::FloatSum:
    case Fold::BitOr:
    case Fold::BitXor:
      return {{value_at<uint64_t>(reducer.inputs[0], row), 0, 0, 1}};
    case Fold::Min:
    case Fold::Max:
    case Fold::LastMin:
    case Fold::LastMax:
    case Fold::First:
    case Fold::Last:
      return {{uint64_t(row) + 1}};
    case Fold::Moments:
    case Fold::MergeMoments:
      break;
  }
  return {};
}

FERRO_INLINE Partial combine(const Reducer& reducer, const Partial& a, const Partial& b) {
  const uint64_t seen = a.words[kSeenWord] | b.words[kSeenWord];
  switch (reducer.fold) {
    case Fold::Count:
    case Fold::SumCounts:
      return {{a.words[0] + b.words[0]}};
    case Fold::ExactSum: {
      const uint128_t low = low_words(a) + low_words(b);
      const uint64_t high = a.words[2] + b.words[2] + (low < low_words(a));
      return {{uint64_t(low), uint64_t(low >> 64), high, seen}};
    }
    case Fold::FloatSum:
      return {{as_word(as_double(a.words[0]) + as_double(b.words[0])), 0, 0, seen}};
    case Fold::BitOr:
      return {{a.words[0] | b.words[0], 0, 0, seen}};
    case Fold::BitXor:
      return {{a.words[0] ^ b.words[0], 0, 0, seen}};
    case Fold::Moments:
    case Fold::MergeMoments:
      if (a.words[0] == 0 || b.words[0] == 0) return a.words[0] == 0 ? b : a;
      return partial_of(merge(moments_of(a), moments_of(b)));
    case Fold::Min:
    case Fold::Max:
    case Fold::LastMin:
    case Fold::LastMax:
    case Fold::First:
    case Fold::Last:
      break;
  }
  return b.words[0] != 0 && beats(reducer, b.words[0] - 1, a.words[0] - 1) ? b : a;
}

FERRO_INLINE Partial add_row(const Reducer& reducer, const Partial& so_far, int32_t row) {
  if (!is_valid(reducer.inputs[0], row)) return so_far;
  const auto input = [&](int column) { return value_at<double>(reducer.inputs[column], row); };
  if (reducer.fold == Fold::Moments) return partial_of(add_value(moments_of(so_far), input(0)));
  if (reducer.fold == Fold::MergeMoments) {
    return partial_of(merge(moments_of(so_far), {input(0), input(1), input(2)}));
  }
  return combine(reducer, so_far, of_row(reducer, row));
}

FERRO_INLINE void write_result(const Reducer& reducer, const Partial& total, int64_t at) {
  const ColumnOut* out = reducer.out;
  if (out[0].valid) out[0].valid[at] = total.words[kSeenWord] != 0;
  switch (reducer.fold) {
    case Fold::Count:
    case Fold::SumCounts:
    case Fold::FloatSum:
    case Fold::BitOr:
    case Fold::BitXor:
      return store(out[0], at, total.words[0]);
    case Fold::ExactSum: {
      const int128_t low = low_words(total);
      if (out[1].values) store<int64_t>(out[1], at, total.words[2] + (low < 0));
      return store(out[0], at, low);
    }
    case Fold::Moments:
    case Fold::MergeMoments:
      for (int i = 0; i < 3; ++i) store(out[i], at, total.words[i]);
      return;
    case Fold::Min:
    case Fold::Max:
    case Fold::LastMin:
    case Fold::LastMax:
    case Fold::First:
    case Fold::Last:
      return store<int32_t>(out[0], at, total.words[0] - 1);
  }
}

}  // namespace FERRO_NAMESPACE
