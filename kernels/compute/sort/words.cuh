// Packing the keys of a row into a word.
#pragma once

#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE int64_t code_of(const ColumnView& column, int64_t row, int64_t shared_bytes) {
  if (column.storage == Storage::Bytes) {
    const Bytes value = value_at<Bytes>(column, row);
    const int64_t rest = value.size - shared_bytes;
    uint64_t code = 0;
    for (int i = 0; i < 7; ++i) code = code << 8 | (i < rest ? value.data[shared_bytes + i] : 0);
    return (code << 8 | lesser<int64_t>(rest, 8)) ^ INT64_MIN;
  }
  if (column.storage == Storage::Float32 || column.storage == Storage::Float64) {
    const int64_t bits = murmur3::hashed_bits(float_at(column, row));
    return bits < 0 ? bits ^ INT64_MAX : bits;
  }
  return greater<int128_t>(lesser<int128_t>(wide_integer_at(column, row), INT64_MAX), INT64_MIN);
}

FERRO_INLINE uint64_t word_of(const KeyWord& word, int64_t row) {
  uint64_t packed = 0;
  for (int32_t i = 0; i < word.count; ++i) {
    const KeyField field = word.fields[i];
    const ColumnView column = word.keys.columns[field.column];
    uint64_t value = 0;
    if (field.is_null_flag) {
      value = is_valid(column, row) == field.direction.nulls_first;
    } else if (is_valid(column, row)) {
      const uint64_t code = code_of(column, row, field.shared_bytes);
      value = field.direction.descending ? field.most - code : code - field.least;
    }
    packed = (field.bits < 64 ? packed << field.bits : 0) | value >> field.dropped_bits;
  }
  return packed;
}

}  // namespace FERRO_NAMESPACE
