// Decoding the streams of ORC columns, which hold only the values that are not null. Each kernel
// sets `*is_odd` for a value that is out of bounds, and gives one that is within them.
#pragma once

#include "common/types.h"

// Some whole runs of integers, in version 2 of the run-length encoding. The host has seen that they
// lie within their stream.
struct RunSegment {
  int64_t offset;
  // The number of its first value.
  int64_t first;
};

// Writes the first `count` values, with a warp to each segment. One more segment marks their end.
struct DecodeRunsArgs {
  const uint8_t* data;
  const RunSegment* segments;
  int64_t segment_count;
  int64_t count;
  bool is_signed;
  int64_t min;
  int64_t max;
  ColumnOut out;
  uint8_t* is_odd;
};
FERRO_LAUNCHER(decode_runs, DecodeRunsArgs);

// A byte for each bit, from the highest.
struct SpreadBitsArgs {
  const uint8_t* bits;
  int64_t count;
  uint8_t* out;
};
FERRO_LAUNCHER(spread_bits, SpreadBitsArgs);

// Marks the bytes that end a varint.
struct MarkVarintEndsArgs {
  const uint8_t* data;
  int64_t size;
  uint8_t* marks;
};
FERRO_LAUNCHER(mark_varint_ends, MarkVarintEndsArgs);

// Each decimal is a varint with a scale of its own, which must be at most `scale`.
struct DecodeDecimalsArgs {
  const uint8_t* data;
  const int32_t* ends;
  const int8_t* scales;
  int64_t count;
  int32_t precision;
  int32_t scale;
  ColumnOut out;
  uint8_t* is_odd;
};
FERRO_LAUNCHER(decode_decimals, DecodeDecimalsArgs);

// Makes microseconds of the seconds since `epoch`, in their place.
struct DecodeTimestampsArgs {
  int64_t* seconds;
  const int64_t* nanos;
  int64_t count;
  int64_t epoch;
  uint8_t* is_odd;
};
FERRO_LAUNCHER(decode_timestamps, DecodeTimestampsArgs);
