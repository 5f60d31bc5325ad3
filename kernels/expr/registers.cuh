// Where the interpreter's registers are. On the GPU that is shared memory: every store to a
// thread's local memory goes on to the L2 cache, whose bandwidth would set the speed of all
// instructions.
#pragma once

#include <algorithm>

#include "expr/call.cuh"

namespace FERRO_NAMESPACE {

#ifdef __CUDACC__

constexpr int kMostRegisterThreads = 128;
// What any GPU gives a block unasked.
constexpr int kMostRegisterBytes = 48 << 10;
constexpr int kCellBytes = sizeof(Value) + 1;
static_assert(kMostRegisters * kRegisterCells * kCellBytes <= kMostRegisterBytes);

template <int kBlocks, class Body>
__global__ void __launch_bounds__(kMostRegisterThreads, kBlocks)
    for_each_tile_kernel(int64_t count, int registers, Body body) {
  extern __shared__ Value cells[];
  const int own = (threadIdx.x - lane()) * registers + lane();
  uint8_t* const valid = reinterpret_cast<uint8_t*>(cells + blockDim.x * registers);
  const int64_t stride = int64_t{gridDim.x} * blockDim.x;
  for (int64_t i = int64_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += stride) {
    body(i, cells + own, valid + own);
  }
}

// Runs `body(i, values, valid)` for each `i` below `count`, with so many registers. The kernel is
// compiled so that `kBlocks` fit on a multiprocessor.
template <int kBlocks, class Body>
int for_each_tile(void* stream, int64_t count, int registers, Body body) {
  if (count <= 0) return 0;
  const int warp_bytes = registers * kRegisterCells * kCellBytes;
  const int warps = std::min(kMostRegisterThreads / kWarpWidth, kMostRegisterBytes / warp_bytes);
  const int threads = warps * kWarpWidth;
  const int64_t blocks = std::min((count + threads - 1) / threads, kMaxBlocks);
  for_each_tile_kernel<kBlocks>
      <<<blocks, threads, warps * warp_bytes, cudaStream_t(stream)>>>(count, registers, body);
  return cudaGetLastError();
}

#else

template <int, class Body>
int for_each_tile(void* stream, int64_t count, int, Body body) {
  Value values[kMostRegisters * kRegisterCells];
  uint8_t valid[kMostRegisters * kRegisterCells];
  return for_each(stream, count, [&](int64_t i) { body(i, values, valid); });
}

#endif

}  // namespace FERRO_NAMESPACE
