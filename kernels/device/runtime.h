// What Rust needs of the CUDA runtime besides kernels. It reaches all else through the driver.
#pragma once

#include "common/types.h"

// Checks that the library has code for the GPU of the calling thread's context.
struct ProbeArgs {
  int32_t unused;
};
FERRO_LAUNCHER(probe, ProbeArgs);

// Opens an NVTX range on the calling thread or, if `name` is null, closes the innermost.
struct RangeArgs {
  const uint8_t* name;
  size_t size;
};
FERRO_LAUNCHER(range, RangeArgs);

struct DescribeErrorArgs {
  int32_t code;
  const char** text;
};
FERRO_LAUNCHER(describe_error, DescribeErrorArgs);
