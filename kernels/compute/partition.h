// Choosing each row's shuffle partition.
#pragma once

#include "common/types.h"
#include "compute/sort.h"

// Spark's `pmod(murmur3(keys), partitions)`.
struct HashPartitionArgs {
  TableView keys;
  int32_t rows;
  int32_t partitions;
  int32_t* ids;
};
FERRO_LAUNCHER(hash_partition, HashPartitionArgs);

// The number of bounds that sort before the row.
struct RangePartitionArgs {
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
