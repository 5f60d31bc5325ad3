#include <sys/mman.h>

#include <cstdlib>

#include "common/portable.cuh"
#include "device/runtime.h"

#ifdef __CUDACC__
#include <nvtx3/nvToolsExt.h>

#include <string>
#endif

namespace FERRO_NAMESPACE {

// Pages that cost nothing until they are touched.
static void* map_pages(size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return pages;
}

#ifdef __CUDACC__

// The runtime also remembers a failure for the thread's next launch to find. Forget it there.
static int status(cudaError_t error) {
  if (error != cudaSuccess) cudaGetLastError();
  return error;
}

static __global__ void probe() {}

FERRO_LAUNCHER(open_device, OpenDeviceArgs) {
  FERRO_TRY(status(cudaSetDevice(args.gpu)));
  // A task that waits for the GPU leaves its core to a reader thread that has work.
  FERRO_TRY(status(cudaSetDeviceFlags(cudaDeviceScheduleYield)));
  cudaDeviceProp properties;
  FERRO_TRY(status(cudaGetDeviceProperties(&properties, args.gpu)));
  memcpy(args.info->name, properties.name, sizeof args.info->name);
  args.info->capability = properties.major * 10 + properties.minor;
  cudaFuncAttributes attributes;
  FERRO_TRY(status(cudaFuncGetAttributes(&attributes, probe)));
  cudaMemPool_t pool;
  uint64_t keep_everything = UINT64_MAX;
  FERRO_TRY(status(cudaDeviceGetDefaultMemPool(&pool, args.gpu)));
  FERRO_TRY(
      status(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_everything)));
  return status(cudaMemGetInfo(&args.info->free_bytes, &args.info->total_bytes));
}

FERRO_LAUNCHER(select_device, SelectDeviceArgs) { return status(cudaSetDevice(args.gpu)); }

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

// Faulting the pages in first keeps the slow part of pinning outside the driver's lock.
static cudaError_t allocate_pinned(void** address, size_t bytes) {
  auto* pages = static_cast<uint8_t*>(map_pages(bytes));
  if (pages == nullptr) return cudaErrorMemoryAllocation;
  for (size_t at = 0; at < bytes; at += 4096) pages[at] = 0;
  const cudaError_t error = cudaHostRegister(pages, bytes, cudaHostRegisterDefault);
  if (error != cudaSuccess) munmap(pages, bytes);
  *address = pages;
  return error;
}

FERRO_LAUNCHER(allocate, AllocateArgs) {
  const int error = status(args.memory == Memory::Device ? cudaMalloc(args.address, args.bytes)
                           : args.memory == Memory::Pinned
                               ? allocate_pinned(args.address, args.bytes)
                               : cudaMallocAsync(args.address, args.bytes, cudaStream_t(stream)));
  if (error != cudaSuccess) *args.address = nullptr;
  return error == cudaErrorMemoryAllocation ? 0 : error;
}

FERRO_LAUNCHER(release, ReleaseArgs) {
  if (args.memory == Memory::Device) return status(cudaFree(args.address));
  if (args.memory == Memory::StreamOrdered) {
    return status(cudaFreeAsync(args.address, cudaStream_t(stream)));
  }
  FERRO_TRY(status(cudaHostUnregister(args.address)));
  munmap(args.address, args.bytes);
  return 0;
}

FERRO_LAUNCHER(export_memory, ExportArgs) {
  cudaIpcMemHandle_t handle;
  static_assert(sizeof handle == kIpcHandleBytes);
  FERRO_TRY(status(cudaIpcGetMemHandle(&handle, args.address)));
  memcpy(args.handle, &handle, sizeof handle);
  return 0;
}

FERRO_LAUNCHER(copy, CopyArgs) {
  return status(
      cudaMemcpyAsync(args.to, args.from, args.bytes, cudaMemcpyDefault, cudaStream_t(stream)));
}

FERRO_LAUNCHER(fill, FillArgs) {
  return status(cudaMemsetAsync(args.to, args.byte, args.bytes, cudaStream_t(stream)));
}

FERRO_LAUNCHER(synchronize, SynchronizeArgs) {
  return status(args.every_stream ? cudaDeviceSynchronize()
                                  : cudaStreamSynchronize(cudaStream_t(stream)));
}

FERRO_LAUNCHER(event, EventArgs) {
  auto* event = reinterpret_cast<cudaEvent_t*>(args.event);
  switch (args.step) {
    case EventStep::Record:
      FERRO_TRY(status(cudaEventCreateWithFlags(event, cudaEventDisableTiming)));
      return status(cudaEventRecord(*event, cudaStream_t(stream)));
    case EventStep::Query: {
      const int answer = status(cudaEventQuery(*event));
      *args.reached = answer == cudaSuccess;
      return answer == cudaErrorNotReady ? 0 : answer;
    }
    case EventStep::Await:
      return status(cudaStreamWaitEvent(cudaStream_t(stream), *event));
    default:
      return status(cudaEventDestroy(*event));
  }
}

#else

// The host runs each step to its end, so there is nothing to wait for.
FERRO_LAUNCHER(open_device, OpenDeviceArgs) { return 0; }
FERRO_LAUNCHER(select_device, SelectDeviceArgs) { return 0; }
FERRO_LAUNCHER(range, RangeArgs) { return 0; }
FERRO_LAUNCHER(synchronize, SynchronizeArgs) { return 0; }
FERRO_LAUNCHER(export_memory, ExportArgs) { return 0; }

FERRO_LAUNCHER(event, EventArgs) {
  *args.reached = true;
  return 0;
}

FERRO_LAUNCHER(describe_error, DescribeErrorArgs) {
  *args.text = "a host kernel failed";
  return 0;
}

FERRO_LAUNCHER(allocate, AllocateArgs) {
  *args.address =
      args.memory == Memory::StreamOrdered ? aligned_alloc(256, args.bytes) : map_pages(args.bytes);
  return 0;
}

FERRO_LAUNCHER(release, ReleaseArgs) {
  if (args.memory == Memory::StreamOrdered) {
    free(args.address);
  } else {
    munmap(args.address, args.bytes);
  }
  return 0;
}

FERRO_LAUNCHER(copy, CopyArgs) {
  memcpy(args.to, args.from, args.bytes);
  return 0;
}

FERRO_LAUNCHER(fill, FillArgs) {
  memset(args.to, args.byte, args.bytes);
  return 0;
}

#endif

}  // namespace FERRO_NAMESPACE
