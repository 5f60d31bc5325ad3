// Plain types that every kernel interface uses. Rust's view of each `.h` file under `kernels/` is
// generated, so these files hold only what `native/build` understands: structs, enums with an
// underlying type, constants and launcher declarations.
#pragma once

#include "common/launcher.cuh"

// How a column's values are stored. Booleans are Int8, dates Int32, timestamps Int64, and decimals
// Int64 up to 18 digits and Int128 beyond.
enum class Storage : uint8_t {
  Int8,
  Int16,
  Int32,
  Int64,
  Int128,
  Float32,
  Float64,
  Bytes,
};

// A string or binary value: a view into a heap that its column keeps alive.
struct alignas(16) Bytes {
  const uint8_t* data;
  int64_t size;
};

// A column to read. `valid` has a byte for each row, 0 for null and 1 otherwise, and is itself null
// if no row is. The value of a null row is arbitrary: a null string's view must not be followed.
struct ColumnView {
  const void* values;
  const uint8_t* valid;
  Storage storage;
};

// A column to write.
struct ColumnOut {
  void* values;
  uint8_t* valid;
  Storage storage;
};

// Columns of equal length. The array is in device memory.
struct TableView {
  const ColumnView* columns;
  int32_t count;
};

// Working memory for a device-wide algorithm.
struct Scratch {
  void* data;
  size_t bytes;
};
