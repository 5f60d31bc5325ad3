// Reading, writing and comparing the values of columns, in Spark's order.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE int width_of(Storage storage) {
  switch (storage) {
    case Storage::Int8:
      return 1;
    case Storage::Int16:
      return 2;
    case Storage::Int32:
    case Storage::Float32:
      return 4;
    case Storage::Int64:
    case Storage::Float64:
      return 8;
    default:
      return 16;
  }
}

FERRO_INLINE bool is_valid(const ColumnView& column, int64_t row) {
  return column.valid == nullptr || column.valid[row] != 0;
}

template <class T>
FERRO_INLINE T value_at(const ColumnView& column, int64_t row) {
  return static_cast<const T*>(column.values)[row];
}

template <class T>
FERRO_INLINE void store(const ColumnOut& column, int64_t row, T value) {
  static_cast<T*>(column.values)[row] = value;
}

// Stores an integer that is known to fit.
FERRO_INLINE void store_integer(const ColumnOut& out, int64_t row, int128_t value) {
  switch (out.storage) {
    case Storage::Int8:
      return store<int8_t>(out, row, value);
    case Storage::Int16:
      return store<int16_t>(out, row, value);
    case Storage::Int32:
      return store<int32_t>(out, row, value);
    case Storage::Int64:
      return store<int64_t>(out, row, value);
    default:
      return store(out, row, value);
  }
}

// A value of a column of integers of up to 64 bits.
FERRO_INLINE int64_t integer_at(const ColumnView& column, int64_t row) {
  if (column.storage == Storage::Int32) return value_at<int32_t>(column, row);
  if (column.storage == Storage::Int64) return value_at<int64_t>(column, row);
  if (column.storage == Storage::Int16) return value_at<int16_t>(column, row);
  return value_at<int8_t>(column, row);
}

// A value of a column of integers of any width.
FERRO_INLINE int128_t wide_integer_at(const ColumnView& column, int64_t row) {
  if (column.storage == Storage::Int128) return value_at<int128_t>(column, row);
  return integer_at(column, row);
}

FERRO_INLINE double float_at(const ColumnView& column, int64_t row) {
  if (column.storage == Storage::Float32) return value_at<float>(column, row);
  return value_at<double>(column, row);
}

// Copies one value, but not its validity, between columns of the same storage.
FERRO_INLINE void copy_value(const ColumnView& from, int64_t row, const ColumnOut& to, int64_t at) {
  switch (width_of(to.storage)) {
    case 1:
      return store(to, at, value_at<int8_t>(from, row));
    case 2:
      return store(to, at, value_at<int16_t>(from, row));
    case 4:
      return store(to, at, value_at<int32_t>(from, row));
    case 8:
      return store(to, at, value_at<int64_t>(from, row));
    default:
      return store(to, at, value_at<int128_t>(from, row));
  }
}

template <class T>
FERRO_INLINE int three_way(T a, T b) {
  return (a > b) - (a < b);
}

// The two zeros are equal, and NaN equals itself and exceeds everything else.
FERRO_INLINE int compare_floats(double a, double b) {
  if (a != a || b != b) return (a != a) - (b != b);
  return three_way(a, b);
}

FERRO_INLINE int compare_bytes(Bytes a, Bytes b) {
  // Values from one Parquet dictionary entry share their bytes.
  const int64_t common = a.data == b.data ? 0 : lesser(a.size, b.size);
  int64_t i = 0;
  // A GPU waits as long for one byte as for eight, which tells in long text.
  for (; common - i > 48; i += 8) {
    if (load_unaligned<uint64_t>(a.data + i) != load_unaligned<uint64_t>(b.data + i)) break;
  }
  for (; i < common; ++i) {
    if (a.data[i] != b.data[i]) return a.data[i] < b.data[i] ? -1 : 1;
  }
  return three_way(a.size, b.size);
}

FERRO_INLINE bool equal_bytes(Bytes a, Bytes b) {
  return a.size == b.size && compare_bytes(a, b) == 0;
}

// Compares two values that are not null and have the same storage.
FERRO_INLINE int compare_values(const ColumnView& a, int64_t i, const ColumnView& b, int64_t j) {
  switch (a.storage) {
    case Storage::Int128:
      return three_way(value_at<int128_t>(a, i), value_at<int128_t>(b, j));
    case Storage::Float32:
    case Storage::Float64:
      return compare_floats(float_at(a, i), float_at(b, j));
    case Storage::Bytes:
      return compare_bytes(value_at<Bytes>(a, i), value_at<Bytes>(b, j));
    default:
      return three_way(integer_at(a, i), integer_at(b, j));
  }
}

}  // namespace FERRO_NAMESPACE
