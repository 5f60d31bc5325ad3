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

// A thread sums so many neighbouring rows before it adds to a shared total.
constexpr int32_t kRunRows = 32;

FERRO_LAUNCHER(measure_text, MeasureTextArgs) {
  return for_each(stream, (args.rows + kRunRows - 1) / kRunRows, [=] FERRO_DEVICE(int64_t run) {
    const size_t end = lesser<int64_t>((run + 1) * kRunRows, args.rows);
    for (size_t row = run * kRunRows; row < end;) {
      const int32_t partition = partition_point(
          0, args.partitions, [&](int32_t at) { return args.offsets[at + 1] <= row; });
      int64_t bytes = 0;
      for (const size_t stop = lesser(end, args.offsets[partition + 1]); row < stop; ++row) {
        for (int32_t c = 0; c < args.strings.count; ++c) {
          const ColumnView column = args.strings.columns[c];
          if (is_valid(column, row)) bytes += (value_at<Bytes>(column, row).size + 7) & ~int64_t{7};
        }
      }
      atomic_add(args.bytes + partition, bytes);
    }
  });
}

FERRO_LAUNCHER(checksum, ChecksumArgs) {
  const int64_t threads = (args.rows + kRunRows - 1) / kRunRows;
  return for_each(stream, threads, [=] FERRO_DEVICE(int64_t thread) {
    uint64_t sum = 0;
    for (int64_t row = thread; row < args.rows; row += threads) {
      // The constant keeps a row of zeros from counting for nothing.
      sum += stir(hash_row(args.table, row), 0x2545f4914f6cdd1d);
    }
    atomic_add(args.sum, sum);
  });
}

}  // namespace FERRO_NAMESPACE
