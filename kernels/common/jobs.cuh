// One launch for many loops, such as one for each column of a batch.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

#ifdef __CUDACC__

template <class Job, class Body>
__global__ void __launch_bounds__(kBlockThreads)
    for_each_job_kernel(const Job* jobs, int32_t count, Body body) {
  const int64_t stride = int64_t{gridDim.x} * kBlockThreads;
  for (int32_t j = blockIdx.y; j < count; j += gridDim.y) {
    const Job job = jobs[j];
    for (int64_t i = int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; i < job.rows; i += stride) {
      body(job, i);
    }
  }
}

// Runs `body(job, i)` for each job and each `i` below `job.rows`, which is at most `most_rows`.
template <class Job, class Body>
int for_each_job(void* stream, const Job* jobs, int32_t count, int64_t most_rows, Body body) {
  if (count <= 0 || most_rows <= 0) return 0;
  const int64_t needed = (most_rows + kBlockThreads - 1) / kBlockThreads;
  const int64_t share = 32 + kMaxBlocks / 4 / count;
  const dim3 grid(needed < share ? needed : share, count < 65535 ? count : 65535);
  for_each_job_kernel<<<grid, kBlockThreads, 0, cudaStream_t(stream)>>>(jobs, count, body);
  return cudaGetLastError();
}

#else

template <class Job, class Body>
int for_each_job(void*, const Job* jobs, int32_t count, int64_t, Body body) {
  for (int32_t j = 0; j < count; ++j) {
    const Job job = jobs[j];
    for (int64_t i = 0; i < job.rows; ++i) body(job, i);
  }
  return 0;
}

#endif

}  // namespace FERRO_NAMESPACE
