// Encoding the streams of ORC columns. Values have no nulls. A kernel with `offsets` runs twice:
// without `out` it writes there each piece's size and then a 0, and with `out` it reads their
// prefix sums.
#pragma once

#include "common/types.h"

constexpr int64_t kRunValues = 512;

// Integers, with a warp to each run.
struct EncodeRunsArgs {
  ColumnView values;
  int64_t count;
  bool is_signed;
  int64_t* offsets;
  uint8_t* out;
};
FERRO_LAUNCHER(encode_runs, EncodeRunsArgs);

// Each unscaled decimal as a varint.
struct EncodeVarintsArgs {
  ColumnView values;
  int64_t count;
  int64_t* offsets;
  uint8_t* out;
};
FERRO_LAUNCHER(encode_varints, EncodeVarintsArgs);

constexpr int64_t kLiteralBytes = 128;

// `count` bytes, or booleans as bits, in runs of literals. Each run starts with a byte for its
// length.
struct EncodeBytesArgs {
  const uint8_t* values;
  int64_t count;
  bool as_bits;
  uint8_t* out;
};
FERRO_LAUNCHER(encode_bytes, EncodeBytesArgs);

// The inverse of `decode_timestamps`.
struct EncodeTimestampsArgs {
  const int64_t* micros;
  int64_t count;
  int64_t epoch;
  int64_t* seconds;
  int64_t* nanos;
};
FERRO_LAUNCHER(encode_timestamps, EncodeTimestampsArgs);
