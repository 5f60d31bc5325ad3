#include "compute/rows.cuh"
#include "compute/window/ranking.cuh"
#include "compute/window/window_chunks.h"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(count_before, CountBeforeArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.positions[row] += partition_point(0, args.chunk_rows, [&](int32_t other) {
      const int order = compare_rows(args.chunk, other, args.bounds, row, args.directions);
      return args.inclusive ? order <= 0 : order < 0;
    });
  });
}

FERRO_LAUNCHER(clip_frames, ClipFramesArgs) {
  return for_each(stream, args.frames, [=] FERRO_DEVICE(int64_t frame) {
    int64_t begin = greater<int64_t>(args.frame_begins[frame], 0);
    int64_t end = lesser(args.frame_ends[frame], args.partition_size);
    if (args.part == FramePart::FirstRow) end = lesser(end, begin + 1);
    if (args.part == FramePart::LastRow) begin = greater(begin, end - 1);
    const auto in_chunk = [&](int64_t position) {
      return greater<int64_t>(0, lesser<int64_t>(position - args.chunk_start, args.chunk_rows));
    };
    args.begins[frame] = in_chunk(begin);
    args.ends[frame] = in_chunk(end);
  });
}

FERRO_LAUNCHER(flag_first_peers, FlagFirstPeersArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    args.flags[row] = row < args.rows && args.peers_begins[row] == args.start + row;
  });
}

FERRO_LAUNCHER(rank_chunk, RankChunkArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const Standing standing{args.start + row, args.partition_size, args.peers_begins[row],
                            args.peers_ends[row],
                            args.dense_rank_before + args.first_peers[row + 1]};
    store_ranking(args.ranking, args.buckets, standing, args.out, row);
  });
}

}  // namespace FERRO_NAMESPACE
