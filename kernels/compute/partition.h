// Choosing each row's shuffle partition.
#pragma once

#include "common/types.h"
#include "compute/sort/sort.h"

// Spark's `pmod(murmur3(keys, seed), partitions)`.
struct HashPartitionArgs {
  int32_t seed;
  TableView keys;
  int32_t rows;
  int32_t partitions;
  int32_t* ids;
};
FERRO_LAUNCHER(hash_partition, HashPartitionArgs);

// The same, for rows whose hashes are known.
struct HashedPartitionArgs {
  const int32_t* hashes;
  int32_t rows;
  int32_t partitions;
  int32_t* ids;
};
FERRO_LAUNCHER(hashed_partition, HashedPartitionArgs);

// The number of bounds that sort before the row or, with `ties_apart`, twice that, plus one if the
// row equals the next bound.
struct RangePartitionArgs {
  bool ties_apart;
  TableView keys;
  int32_t rows;
  TableView bounds;
  int32_t bound_count;
  const Direction* directions;
  int32_t* ids;
};
FERRO_LAUNCHER(range_partition, RangePartitionArgs);

struct RoundRobinArgs {
  int32_t rows;
  int32_t first;
  int32_t partitions;
  int32_t* ids;
};
FERRO_LAUNCHER(round_robin, RoundRobinArgs);

// Adds to each partition's `bytes` the sizes of its strings, each rounded up to whole words.
struct MeasureTextArgs {
  TableView strings;
  int32_t rows;
  const size_t* offsets;  // where each partition starts, and where the last ends
  int32_t partitions;
  int64_t* bytes;
};
FERRO_LAUNCHER(measure_text, MeasureTextArgs);

// Adds each row's hash to `*sum`.
struct ChecksumArgs {
  TableView table;
  int32_t rows;
  uint64_t* sum;
};
FERRO_LAUNCHER(checksum, ChecksumArgs);
