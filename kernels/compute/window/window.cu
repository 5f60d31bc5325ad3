#include "compute/rows.cuh"
#include "compute/window/ranking.cuh"
#include "compute/window/window.h"

namespace FERRO_NAMESPACE {

struct Run {
  int32_t number, begin, end;
};

FERRO_INLINE Run run_of(Runs runs, int32_t rows, int32_t row) {
  const int32_t next =
      partition_point(0, runs.count, [&](int32_t i) { return runs.starts[i] <= row; });
  return {next - 1, runs.starts[next - 1], next < runs.count ? runs.starts[next] : rows};
}

FERRO_LAUNCHER(find_runs, FindRunsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.is_start[row] = row == 0 || !rows_equal(args.keys, row - 1, args.keys, row);
  });
}

FERRO_LAUNCHER(rank, RankArgs) {
  return for_each(stream, args.window.rows, [=] FERRO_DEVICE(int64_t row) {
    const WindowView& window = args.window;
    const Run partition = run_of(window.partitions, window.rows, row);
    const Run peers = run_of(window.peers, window.rows, row);
    const int32_t start = partition.begin;
    Standing standing{row - start, partition.end - start, peers.begin - start, peers.end - start,
                      0};
    if (args.ranking == Ranking::DenseRank) {
      standing.dense_rank = peers.number - run_of(window.peers, window.rows, start).number + 1;
    }
    store_ranking(args.ranking, args.buckets, standing, args.out, row);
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
      return greater<int64_t>(partition.begin,
                              lesser<int64_t>(row + edge.distance + upper, partition.end));
    case EdgeKind::Peers: {
      const Run peers = run_of(args.window.peers, args.window.rows, row);
      return upper ? peers.end : peers.begin;
    }
    case EdgeKind::Value:
      break;
  }
  return partition_point(partition.begin, partition.end, [&](int32_t other) {
    const int order = compare_in_order(args.key, other, edge.value, row, args.direction);
    return upper ? order <= 0 : order < 0;
  });
}

FERRO_LAUNCHER(find_frames, FindFramesArgs) {
  return for_each(stream, args.window.rows, [=] FERRO_DEVICE(int64_t row) {
    const Run partition = run_of(args.window.partitions, args.window.rows, row);
    args.begins[row] = find_edge(args, args.lower, false, partition, row);
    args.ends[row] = find_edge(args, args.upper, true, partition, row);
  });
}

FERRO_LAUNCHER(pick_nth, PickNthArgs) {
  return for_each(stream, args.framed.frames, [=] FERRO_DEVICE(int64_t frame) {
    const auto candidates_before = [&](int32_t row) {
      return partition_point(0, args.candidate_count,
                             [&](int32_t i) { return args.candidates[i] < row; });
    };
    const int32_t begin = candidates_before(args.framed.begins[frame]);
    const int32_t end = greater(begin, candidates_before(args.framed.ends[frame]));
    const int64_t n = args.remaining[frame];
    const bool is_here = n > 0 && n <= end - begin;
    args.picks[frame] = is_here ? args.candidates[args.from_end ? end - n : begin + n - 1]
                                : args.framed.rows + frame;
    args.remaining[frame] = greater<int64_t>(n - (end - begin), 0);
    if (n > end - begin && *args.unfinished == 0) *args.unfinished = 1;
  });
}

}  // namespace FERRO_NAMESPACE
