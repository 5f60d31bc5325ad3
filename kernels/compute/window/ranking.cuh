// The ranking functions.
#pragma once

#include "common/values.cuh"
#include "compute/window/window.h"

namespace FERRO_NAMESPACE {

// Where a row and its peers are, counted from the start of their partition.
struct Standing {
  int64_t position, partition_size, peers_begin, peers_end, dense_rank;
};

// The first `size % buckets` buckets have one row more than the others.
FERRO_INLINE int64_t bucket_of(int64_t position, int64_t size, int64_t buckets) {
  const int64_t small = size / buckets, larger = size % buckets;
  const int64_t in_larger = larger * (small + 1);
  return position < in_larger ? position / (small + 1) : larger + (position - in_larger) / small;
}

FERRO_INLINE void store_ranking(Ranking ranking, int32_t buckets, const Standing& standing,
                                const ColumnOut& out, int64_t row) {
  const int64_t size = standing.partition_size;
  switch (ranking) {
    case Ranking::RowNumber:
      return store<int32_t>(out, row, standing.position + 1);
    case Ranking::Rank:
      return store<int32_t>(out, row, standing.peers_begin + 1);
    case Ranking::DenseRank:
      return store<int32_t>(out, row, standing.dense_rank);
    case Ranking::Ntile:
      return store<int32_t>(out, row, bucket_of(standing.position, size, buckets) + 1);
    case Ranking::PercentRank:
      return store<double>(out, row, size > 1 ? double(standing.peers_begin) / (size - 1) : 0);
    case Ranking::CumeDist:
      return store<double>(out, row, double(standing.peers_end) / size);
  }
}

}  // namespace FERRO_NAMESPACE
