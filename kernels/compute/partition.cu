#include "compute/partition.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE int32_t spark_hash(const ColumnView& column, int64_t row, int32_t seed) {
  using namespace murmur3;
  switch (column.storage) {
    case Storage::Int64:
      return of_long(value_at<int64_t>(column, row), seed);
    case Storage::Int128: {
      uint8_t buffer[16];
      return of_bytes(hashed_bytes(value_at<int128_t>(column, row), buffer), seed);
    }
    case Storage::Float32:
      return of_int(hashed_bits(value_at<float>(column, row)), seed);
    case Storage::Float64:
      return of_long(hashed_bits(value_at<double>(column, row)), seed);
    case Storage::Bytes:
      return of_bytes(value_at<Bytes>(column, row), seed);
    default:
      return of_int(integer_at(column, row), seed);
  }
}

FERRO_INLINE int32_t partition_of(int32_t hash, int32_t partitions) {
  const int32_t remainder = hash % partitions;
  return remainder < 0 ? remainder + partitions : remainder;
}

FERRO_LAUNCHER(hash_partition, HashPartitionArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    int32_t hash = args.seed;
    for (int32_t c = 0; c < args.keys.count; ++c) {
      const ColumnView key = args.keys.columns[c];
      if (is_valid(key, row)) hash = spark_hash(key, row, hash);
    }
    args.ids[row] = partition_of(hash, args.partitions);
  });
}

FERRO_LAUNCHER(hashed_partition, HashedPartitionArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.ids[row] = partition_of(args.hashes[row], args.partitions);
  });
}

FERRO_LAUNCHER(range_partition, RangePartitionArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const auto order = [&](int32_t bound) {
      return compare_rows(args.bounds, bound, args.keys, row, args.directions);
    };
    const int32_t before =
        partition_point(0, args.bound_count, [&](int32_t at) { return order(at) < 0; });
    args.ids[row] =
        args.ties_apart ? 2 * before + (before < args.bound_count && order(before) == 0) : before;
  });
}

FERRO_LAUNCHER(round_robin, RoundRobinArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.ids[row] = (args.first + row) % args.partitions;
  });
}

// Runs `body(row)` on all the lanes of each warp that has rows. The last may have lanes past the
// end.
template <class Body>
int for_whole_warps(void* stream, int64_t rows, Body body) {
  return for_each(stream, (rows + kWarpWidth - 1) / kWarpWidth * kWarpWidth, body);
}

// One atomic for the values of all lanes.
template <class T>
FERRO_INLINE void add_for_warp(T* total, T value) {
  const T sum = warp_inclusive_sum(value);
  if (lane() == kWarpWidth - 1) atomic_add(total, sum);
}

FERRO_LAUNCHER(measure_text, MeasureTextArgs) {
  return for_whole_warps(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    int64_t bytes = 0;
    for (int32_t c = 0; row < args.rows && c < args.strings.count; ++c) {
      const ColumnView column = args.strings.columns[c];
      if (is_valid(column, row)) bytes += (value_at<Bytes>(column, row).size + 7) & ~int64_t{7};
    }
    const int32_t partition = partition_point(
        0, args.partitions - 1, [&](int32_t at) { return args.offsets[at + 1] <= size_t(row); });
    if (warp_shuffle(partition, 0) == warp_shuffle(partition, kWarpWidth - 1)) {
      add_for_warp(args.bytes + partition, bytes);
    } else {
      atomic_add(args.bytes + partition, bytes);
    }
  });
}

FERRO_LAUNCHER(checksum, ChecksumArgs) {
  return for_whole_warps(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    // The constant keeps a row of zeros from counting for nothing.
    const uint64_t hash = row < args.rows ? stir(hash_row(args.table, row), 0x2545f4914f6cdd1d) : 0;
    add_for_warp(args.sum, hash);
  });
}

}  // namespace FERRO_NAMESPACE
