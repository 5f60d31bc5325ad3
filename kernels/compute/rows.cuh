// Hashing, comparing and searching whole rows.
#pragma once

#include "common/murmur3.cuh"
#include "common/search.cuh"
#include "common/values.cuh"
#include "compute/sort/sort.h"

namespace FERRO_NAMESPACE {

FERRO_INLINE uint64_t stir(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15;
  return state ^ state >> 32;
}

// For hash tables. It is unrelated to Spark's hash, whose low bits all rows of a partition share.
FERRO_INLINE uint64_t hash_row(TableView table, int64_t row) {
  uint64_t state = 0;
  for (int32_t c = 0; c < table.count; ++c) {
    const ColumnView column = table.columns[c];
    if (!is_valid(column, row)) {
      state = stir(state, 0x5851f42d4c957f2d);
    } else if (column.storage == Storage::Bytes) {
      const Bytes value = value_at<Bytes>(column, row);
      int64_t at = 0;
      for (; at + 8 <= value.size; at += 8) {
        state = stir(state, load_unaligned<uint64_t>(value.data + at));
      }
      uint64_t tail = value.size;
      for (; at < value.size; ++at) tail = tail << 8 | value.data[at];
      state = stir(state, tail);
    } else if (column.storage == Storage::Int128) {
      const int128_t value = value_at<int128_t>(column, row);
      state = stir(stir(state, value), value >> 64);
    } else if (column.storage == Storage::Float32 || column.storage == Storage::Float64) {
      state = stir(state, murmur3::hashed_bits(float_at(column, row)));
    } else {
      state = stir(state, integer_at(column, row));
    }
  }
  return stir(state, 0);
}

FERRO_INLINE bool has_null(TableView table, int64_t row) {
  for (int32_t c = 0; c < table.count; ++c) {
    if (!is_valid(table.columns[c], row)) return true;
  }
  return false;
}

// Null equals null.
FERRO_INLINE bool rows_equal(TableView a, int64_t i, TableView b, int64_t j) {
  for (int32_t c = 0; c < a.count; ++c) {
    const ColumnView left = a.columns[c], right = b.columns[c];
    const bool valid = is_valid(left, i);
    if (valid != is_valid(right, j)) return false;
    if (valid && compare_values(left, i, right, j) != 0) return false;
  }
  return true;
}

FERRO_INLINE int compare_in_order(const ColumnView& a, int64_t i, const ColumnView& b, int64_t j,
                                  Direction direction) {
  const int left = is_valid(a, i), right = is_valid(b, j);
  if (!left || !right) return direction.nulls_first ? left - right : right - left;
  const int ascending = compare_values(a, i, b, j);
  return direction.descending ? -ascending : ascending;
}

FERRO_NOINLINE int compare_rows(TableView a, int64_t i, TableView b, int64_t j,
                                const Direction* directions) {
  for (int32_t c = 0; c < a.count; ++c) {
    const int order = compare_in_order(a.columns[c], i, b.columns[c], j, directions[c]);
    if (order != 0) return order;
  }
  return 0;
}

}  // namespace FERRO_NAMESPACE
