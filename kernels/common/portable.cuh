// The difference between the GPU and the host: loops, warps and atomics. On the host a kernel is a
// plain loop on one thread, and a warp is one lane wide.
#pragma once

#include <cmath>
#include <cstring>

#include "common/types.h"

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define FERRO_DEVICE __device__
#define FERRO_INLINE __device__ __forceinline__
#define FERRO_NOINLINE __device__ __noinline__ inline
#define FERRO_TABLE static __device__ const
#else
#define FERRO_DEVICE
#define FERRO_INLINE inline __attribute__((always_inline))
#define FERRO_NOINLINE __attribute__((noinline)) inline
#define FERRO_TABLE static const
#endif

namespace FERRO_NAMESPACE {

using int128_t = __int128;
using uint128_t = unsigned __int128;

template <class T>
FERRO_INLINE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FERRO_INLINE T greater(T a, T b) {
  return a < b ? b : a;
}

template <class To, class From>
FERRO_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Reads a little-endian value at any alignment.
template <class T>
FERRO_INLINE T load_unaligned(const uint8_t* at) {
  T value;
  memcpy(&value, at, sizeof value);
  return value;
}

#ifdef __CUDACC__

constexpr bool kOnGpu = true;
constexpr int kWarpWidth = 32;
constexpr int kBlockThreads = 256;
constexpr int64_t kMaxBlocks = 1 << 16;
constexpr unsigned kAllLanes = 0xffffffff;

template <class Body>
__global__ void __launch_bounds__(kBlockThreads) for_each_kernel(int64_t count, Body body) {
  const int64_t stride = int64_t{gridDim.x} * kBlockThreads;
  for (int64_t i = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < count; i += stride) {
    body(i);
  }
}

// Runs `body(i)` for each `i` below `count`, in any order.
template <class Body>
int for_each(void* stream, int64_t count, Body body) {
  if (count <= 0) return 0;
  const int64_t needed = (count + kBlockThreads - 1) / kBlockThreads;
  const int64_t blocks = needed < kMaxBlocks ? needed : kMaxBlocks;
  for_each_kernel<<<blocks, kBlockThreads, 0, cudaStream_t(stream)>>>(count, body);
  return cudaGetLastError();
}

// Every lane of a warp must reach each `warp_` call together.
FERRO_INLINE int lane() { return threadIdx.x % kWarpWidth; }
FERRO_INLINE void warp_sync() { __syncwarp(); }
FERRO_INLINE uint32_t warp_ballot(bool vote) { return __ballot_sync(kAllLanes, vote); }
template <class T>
FERRO_INLINE T warp_shuffle(T value, int from_lane) {
  return __shfl_sync(kAllLanes, value, from_lane);
}

FERRO_INLINE int warp_min(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_min_sync(kAllLanes, value);
#else
  for (int bit = 1; bit < kWarpWidth; bit *= 2) {
    value = lesser(value, __shfl_xor_sync(kAllLanes, value, bit));
  }
  return value;
#endif
}

FERRO_INLINE int count_ones(uint64_t bits) { return __popcll(bits); }
FERRO_INLINE int leading_zeros(uint64_t bits) { return __clzll(bits); }

// Atomics are relaxed, and return the value they found.
FERRO_INLINE int32_t atomic_add(int32_t* at, int32_t value) { return atomicAdd(at, value); }
FERRO_INLINE double atomic_add(double* at, double value) { return atomicAdd(at, value); }
FERRO_INLINE uint64_t atomic_add(uint64_t* at, uint64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(at), value);
}
FERRO_INLINE int64_t atomic_add(int64_t* at, int64_t value) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(at), value);
}
FERRO_INLINE int32_t atomic_min(int32_t* at, int32_t value) { return atomicMin(at, value); }
FERRO_INLINE int32_t atomic_max(int32_t* at, int32_t value) { return atomicMax(at, value); }
FERRO_INLINE int64_t atomic_min(int64_t* at, int64_t value) {
  return atomicMin(reinterpret_cast<long long*>(at), static_cast<long long>(value));
}
FERRO_INLINE int64_t atomic_max(int64_t* at, int64_t value) {
  return atomicMax(reinterpret_cast<long long*>(at), static_cast<long long>(value));
}
FERRO_INLINE uint32_t atomic_or(uint32_t* at, uint32_t value) { return atomicOr(at, value); }
FERRO_INLINE int32_t atomic_cas(int32_t* at, int32_t expected, int32_t value) {
  return atomicCAS(at, expected, value);
}
FERRO_INLINE uint32_t atomic_xor(uint32_t* at, uint32_t value) { return atomicXor(at, value); }
FERRO_INLINE uint64_t atomic_cas(uint64_t* at, uint64_t expected, uint64_t value) {
  return atomicCAS(reinterpret_cast<unsigned long long*>(at),
                   static_cast<unsigned long long>(expected),
                   static_cast<unsigned long long>(value));
}

#else

constexpr bool kOnGpu = false;
constexpr int kWarpWidth = 1;

template <class Body>
int for_each(void*, int64_t count, Body body) {
  for (int64_t i = 0; i < count; ++i) body(i);
  return 0;
}

inline int lane() { return 0; }
inline void warp_sync() {}
inline uint32_t warp_ballot(bool vote) { return vote; }
template <class T>
T warp_shuffle(T value, int) {
  return value;
}
inline int warp_min(int value) { return value; }

inline int count_ones(uint64_t bits) { return __builtin_popcountll(bits); }
inline int leading_zeros(uint64_t bits) { return bits == 0 ? 64 : __builtin_clzll(bits); }

template <class T>
T exchange(T* at, T value) {
  const T found = *at;
  *at = value;
  return found;
}
template <class T>
T atomic_add(T* at, T value) {
  return exchange<T>(at, *at + value);
}
template <class T>
T atomic_min(T* at, T value) {
  return exchange(at, lesser(*at, value));
}
template <class T>
T atomic_max(T* at, T value) {
  return exchange(at, greater(*at, value));
}
inline uint32_t atomic_or(uint32_t* at, uint32_t value) { return exchange(at, *at | value); }
inline int32_t atomic_cas(int32_t* at, int32_t expected, int32_t value) {
  return exchange(at, *at == expected ? value : *at);
}
inline uint32_t atomic_xor(uint32_t* at, uint32_t value) { return exchange(at, *at ^ value); }
inline uint64_t atomic_cas(uint64_t* at, uint64_t expected, uint64_t value) {
  return exchange(at, *at == expected ? value : *at);
}

#endif

// Reads a value that other threads change with atomics.
template <class T>
FERRO_INLINE T atomic_load(const T* at) {
  return *static_cast<const volatile T*>(at);
}

// Runs `body(i)` for each `i` below `count` on all the lanes of one warp.
template <class Body>
int for_each_warp(void* stream, int64_t count, Body body) {
  return for_each(stream, count * kWarpWidth,
                  [=] FERRO_DEVICE(int64_t thread) { body(thread / kWarpWidth); });
}

// The sum of `value` over this lane and those before it.
template <class T>
FERRO_INLINE T warp_inclusive_sum(T value) {
  for (int distance = 1; distance < kWarpWidth; distance *= 2) {
    const T before = warp_shuffle(value, greater(lane() - distance, 0));
    if (lane() >= distance) value += before;
  }
  return value;
}

}  // namespace FERRO_NAMESPACE
