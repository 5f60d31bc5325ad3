#include "column/copy.h"
#include "common/jobs.cuh"
#include "common/values.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(copy_columns, CopyColumnsArgs) {
  return for_each_job(stream, args.jobs, args.count, args.most_rows,
                      [] FERRO_DEVICE(const CopyJob& job, int64_t i) {
                        copy_value(job.from, i, job.to, i);
                        if (job.to.valid) job.to.valid[i] = is_valid(job.from, i);
                      });
}

FERRO_LAUNCHER(gather, GatherArgs) {
  const int32_t* indices = args.indices;
  return for_each_job(stream, args.jobs, args.count, args.rows,
                      [=] FERRO_DEVICE(const CopyJob& job, int64_t i) {
                        const int32_t row = indices[i];
                        if (row >= 0) copy_value(job.from, row, job.to, i);
                        if (job.to.valid) job.to.valid[i] = row >= 0 && is_valid(job.from, row);
                      });
}

FERRO_LAUNCHER(scatter, ScatterArgs) {
  const int32_t* indices = args.indices;
  return for_each_job(stream, args.jobs, args.count, args.rows,
                      [=] FERRO_DEVICE(const CopyJob& job, int64_t i) {
                        copy_value(job.from, i, job.to, indices[i]);
                        if (job.to.valid) job.to.valid[indices[i]] = is_valid(job.from, i);
                      });
}

FERRO_LAUNCHER(repeat, RepeatArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const int128_t value = args.value;
    copy_value({&value, nullptr, args.to.storage}, 0, args.to, i);
  });
}

FERRO_LAUNCHER(sequence, SequenceArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const uint64_t value = uint64_t(args.first) + uint64_t(i) * uint64_t(args.step);
    if (args.to.storage == Storage::Int32) {
      store<int32_t>(args.to, i, value);
    } else {
      store<int64_t>(args.to, i, value);
    }
  });
}

}  // namespace FERRO_NAMESPACE
