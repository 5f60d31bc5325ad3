#include "compute/window.h"

#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

struct Run {
  int32_t number, begin, end;
};

FERRO_INLINE Run run_of(Runs runs, int32_t rows, int32_t row) {
  const int32_t next = partition_point(0, runs.count, [&](int32_t i) { return runs.starts[i] <= row; });
  return {next - 1, runs.starts[next - 1], next < runs.count ? runs.starts[next] : rows};
}

FERRO_LAUNCHER(find_runs, FindRunsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.is_start[row] = row == 0 || !rows_equal(args.keys, row - 1, args.keys, row);
  });
}

// The first `size % buckets` buckets have one row more than the others.
FERRO_INLINE int32_t bucket_of(int32_t position, int32_t size, int32_t buckets) {
  const int32_t small = size / buckets, larger = size % buckets;
  const int32_t in_larger = larger * (small + 1);
  return position < in_larger ? position / (small + 1) : larger + (position - in_larger) / small;
}

FERRO_LAUNCHER(rank, RankArgs) {
  return for_each(stream, args.window.rows, [=] FERRO_DEVICE(int64_t row) {
    const WindowView& window = args.window;
    const Run partition = run_of(window.partitions, window.rows, row);
    const Run peers = run_of(window.peers, window.rows, row);
    const int32_t size = partition.end - partition.begin, before = peers.begin - partition.begin;
    switch (args.ranking) {
      case Ranking::RowNumber:
        return store<int32_t>(args.out, row, row - partition.begin + 1);
      case Ranking::Rank:
        return store<int32_t>(args.out, row, before + 1);
      case Ranking::DenseRank: {
        const Run first = run_of(window.peers, window.rows, partition.begin);
        return store<int32_t>(args.out, row, peers.number - first.number + 1);
      }
      case Ranking::Ntile:
        return store<int32_t>(args.out, row, bucket_of(row - partition.begin, size, args.buckets) + 1);
      case Ranking::PercentRank:
        return store<double>(args.out, row, size > 1 ? double(before) / (size - 1) : 0);
      case Ranking::CumeDist:
        return store<double>(args.out, row, double(peers.end - partition.begin) / size);
    }
  });
}

FERRO_LAUNCHER(shift_rows, ShiftRowsArgs) {
  return for_each(stream, args.window.rows, [=] FERRO_DEVICE(int64_t row) {
    const Run partition = run_of(args.window.partitions, args.window.rows, row);
    const int64_t other = row + args.distance;
    const bool inside = other >= partition.begin && other < partition.end;
    args.indices[row] = inside ? other : args.window.rows + row;
  });
}

// The frame's first row or, for the upper edge, the row after its last.
FERRO_INLINE int32_t find_edge(const FindFramesArgs& args, const Edge& edge, bool upper,
                               const Run& partition, int32_t row) {
  switch (edge.kind) {
    case EdgeKind::Unbounded:
      return upper ? partition.end : partition.begin;
    case EdgeKind::Rows:
      return greater<int64_t>(partition.begin, lesser<int64_t>(row + edge.distance + upper, partition.end));
    case EdgeKind::Peers: {
      const Run peers = run_of(args.window.peers, args.window.rows, row);
      return upper ? peers.end : peers.begin;
    }
    default:
      return partition_point(partition.begin, partition.end, [&](int32_t other) {
        const int order = compare_in_order(args.key, other, edge.value, row, args.direction);
        return upper ? order <= 0 : order < 0;
      });
  }
}

FERRO_LAUNCHER(find_frames, FindFramesArgs) {
  return for_each(stream, args.window.rows, [=] FERRO_DEVICE(int64_t row) {
    const Run partition = run_of(args.window.partitions, args.window.rows, row);
    args.begins[row] = find_edge(args, args.lower, false, partition, row);
    args.ends[row] = find_edge(args, args.upper, true, partition, row);
  });
}

}  // namespace FERRO_NAMESPACE
