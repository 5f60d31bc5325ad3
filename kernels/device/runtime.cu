#include "common/portable.cuh"
#include "device/runtime.h"

#ifdef __CUDACC__
#include <nvtx3/nvToolsExt.h>

#include <string>
#endif

namespace FERRO_NAMESPACE {

#ifdef __CUDACC__

static __global__ void do_nothing() {}

FERRO_LAUNCHER(probe, ProbeArgs) {
  cudaFuncAttributes attributes;
  cudaFuncGetAttributes(&attributes, do_nothing);
  // This also forgets a failure, which the thread's next launch would otherwise find.
  return cudaGetLastError();
}

FERRO_LAUNCHER(range, RangeArgs) {
  if (args.name == nullptr) {
    nvtxRangePop();
  } else {
    nvtxRangePushA(std::string(args.name, args.name + args.size).c_str());
  }
  return 0;
}

FERRO_LAUNCHER(describe_error, DescribeErrorArgs) {
  *args.text = cudaGetErrorString(static_cast<cudaError_t>(args.code));
  return 0;
}

#else

// Every launcher has two builds, though these are only ever called for a GPU.
FERRO_LAUNCHER(probe, ProbeArgs) { return 0; }
FERRO_LAUNCHER(range, RangeArgs) { return 0; }
FERRO_LAUNCHER(describe_error, DescribeErrorArgs) { return 0; }

#endif

}  // namespace FERRO_NAMESPACE
