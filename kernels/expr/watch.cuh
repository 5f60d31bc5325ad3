// How a kernel that may run for long sees that a row is heavy, or that its task has been cancelled.
#pragma once

#include "expr/program.h"
#include "expr/row_state.cuh"

namespace FERRO_NAMESPACE {

// One thread's watch. Once it has stopped, a row's results are void, and a function may return any.
//
// The task's flag is in the host's memory, which is too far away for every thread to read. So one
// thread reads it each millisecond, and tells the others through the report.
class Watch {
 public:
  FERRO_INLINE explicit Watch(const EvaluateArgs& args)
      : flag_(args.is_cancelled), report_(args.report) {}

  FERRO_INLINE void turn_to(RowState* row) { row_ = row; }

  // A unit of work is about that of reading a byte. This counts only towards the next look.
  FERRO_INLINE void count(int64_t work) { work_ += work; }

  FERRO_INLINE bool stops(int64_t work) {
    count(work);
    return (row_->allowance -= work) < 0 || (work_ >= kWorkPerLook && look());
  }

  FERRO_INLINE bool has_stopped() const { return has_stopped_ || row_->allowance < 0; }

  // Whether to stop.
  FERRO_INLINE bool look() {
    has_stopped_ = has_stopped_ || (flag_ != nullptr && is_cancelled(flag_, &report_->next_look));
    if (!has_stopped_) work_ = 0;
    return has_stopped_;
  }

 private:
  static constexpr int64_t kWorkPerLook = 1 << 17;

  static FERRO_NOINLINE bool is_cancelled(const volatile int32_t* flag,
                                          [[maybe_unused]] int64_t* next_look) {
#ifdef __CUDACC__
    constexpr int64_t kPeriod = 1'000'000, kNever = INT64_MAX;
    const int64_t due = *static_cast<volatile int64_t*>(next_look);
    int64_t now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (now < due || atomic_max(next_look, now + kPeriod) > now || *flag == 0) return due == kNever;
    atomic_max(next_look, kNever);
    return true;
#else
    return *flag != 0;
#endif
  }

  const int32_t* const flag_;
  Report* const report_;
  RowState* row_ = nullptr;
  int64_t work_ = 0;
  bool has_stopped_ = false;
};

}  // namespace FERRO_NAMESPACE
