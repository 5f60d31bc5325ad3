#include "column/parcel.h"
#include "common/values.cuh"

namespace FERRO_NAMESPACE {

template <class T>
static int copy_clean_as(const CopyCleanArgs args, void* stream) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const bool valid = is_valid(args.from, i);
    const T value = valid ? value_at<T>(args.from, i) : T(0);
    store<T>(args.to, i, args.is_boolean ? T(value != 0) : value);
    if (args.to.valid) args.to.valid[i] = valid;
    if (!valid && args.has_nulls) *args.has_nulls = 1;
  });
}

FERRO_LAUNCHER(copy_clean, CopyCleanArgs) {
  switch (args.to.storage) {
    case Storage::Int8:
      return copy_clean_as<int8_t>(args, stream);
    case Storage::Int16:
      return copy_clean_as<int16_t>(args, stream);
    case Storage::Int32:
    case Storage::Float32:
      return copy_clean_as<int32_t>(args, stream);
    default:
      return copy_clean_as<int64_t>(args, stream);
  }
}

}  // namespace FERRO_NAMESPACE
