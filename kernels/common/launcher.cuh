// Launchers: the functions through which Rust starts kernels.
//
// `FERRO_LAUNCHER(gather, GatherArgs);` in a `.h` file declares one, and the same words followed by
// a body define it. The body sees `args` and `stream`, and returns a CUDA error code (0 is
// success).
#pragma once

#include <cstddef>
#include <cstdint>

// Every file is compiled twice into one library. Code goes in `namespace FERRO_NAMESPACE`, so that
// the two builds of an inline function never meet at link time.
#ifdef __CUDACC__
#define FERRO_NAMESPACE ferro_cuda
#define FERRO_SYMBOL(name) ferro_cuda_##name
#else
#define FERRO_NAMESPACE ferro_host
#define FERRO_SYMBOL(name) ferro_host_##name
#endif

#define FERRO_LAUNCHER(name, Args) \
  extern "C" int FERRO_SYMBOL(name)(const Args args, [[maybe_unused]] void* stream)

// Returns from a launcher if one of its steps fails.
#define FERRO_TRY(step)                                  \
  do {                                                   \
    if (int error_ = (step); error_ != 0) return error_; \
  } while (false)
