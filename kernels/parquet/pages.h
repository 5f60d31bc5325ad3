// Decompressing and decoding Parquet pages, a warp to a page. The sizes in these structs are
// trusted; the bytes of a page are not.
#pragma once

#include "common/types.h"

// Kernels read whole words, so this many readable bytes must follow each page, and the buffer that
// holds it must start at a multiple of 4.
constexpr int32_t kPagePadding = 16;

// A launch lowers its `status` to `group * kFaultKinds + fault` for each page that has a fault.
enum class Fault : uint8_t {
  BadCompression,
  BadLevels,
  BadEncoding,
  // A value lies outside the bounds of its `Conversion`.
  OutOfBounds,
  TooLarge,
  OddVariant,
};
constexpr int32_t kFaultKinds = 6;

// Bytes to copy, or to decompress.
struct Transfer {
  const uint8_t* from;
  uint8_t* to;
  int32_t from_size;
  int32_t to_size;
  int32_t group;
  bool is_compressed;
};

// What is compressed is Snappy.
struct UnpackPages {
  const Transfer* transfers;
  int64_t count;
  int32_t* status;
};
FERRO_LAUNCHER(unpack_pages, UnpackPages);

constexpr int32_t kZstdTableBytes = 11776;

// Each page is one frame, with no checksum and no dictionary.
struct UnpackZstdPages {
  const Transfer* transfers;
  int64_t count;
  // `kZstdTableBytes` for each.
  uint8_t* tables;
  int32_t* status;
};
FERRO_LAUNCHER(unpack_zstd_pages, UnpackZstdPages);

// What a value in the file is. A float that keeps its width passes as an integer.
enum class Source : uint8_t {
  Boolean,
  Int32,
  Int64,
  UInt32,
  UInt64,
  Int96,
  Int32ToDouble,
  FloatToDouble,
  // Bytes that become a view.
  Binary,
  // Big-endian two's complement.
  Decimal,
};

// How a value in the file becomes a value of a column.
struct Conversion {
  // An integer must lie in `min..=max`, and is then multiplied by `factor`.
  int64_t min;
  int64_t max;
  int64_t factor;
  // Bytes of a plain value, or 0 if each starts with its length.
  int32_t size;
  Source source;
  // A `Source::Decimal` may have this many digits.
  uint8_t digits;
  // Every number is also multiplied by this power of ten.
  uint8_t scale_up;
  // Bytes of a value in the column.
  uint8_t width;
};

// Where a page's definition levels are.
enum class Levels : uint8_t {
  // Nowhere, as no row is null.
  Absent,
  // Nowhere, as every row is null.
  AllNull,
  // First in the page, after their size.
  Prefixed,
  // In the page's first `levels_size` bytes.
  Sized,
  // Already in `valid`, as for the leaf of a nested column. No rows are skipped.
  Decoded,
};

enum class Encoding : uint8_t {
  Plain,
  Dictionary,
  Rle,
  DeltaBinaryPacked,
  DeltaLength,
  ByteStreamSplit,
};

// The rows `skip..skip + rows` of an uncompressed page, and where the first of them goes. A
// dictionary is a plain page without levels.
struct Page {
  Conversion conversion;
  const uint8_t* data;
  // Entries that are already converted.
  const void* dictionary;
  void* values;
  // Null if the column is known to have no nulls.
  uint8_t* valid;
  int32_t size;
  int32_t levels_size;
  int32_t dictionary_size;
  int32_t skip;
  int32_t rows;
  int32_t group;
  Levels levels;
  Encoding encoding;
};

struct DecodePages {
  const Page* pages;
  int64_t count;
  int32_t* status;
};
FERRO_LAUNCHER(decode_pages, DecodePages);
