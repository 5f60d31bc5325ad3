#include "column/parcel.h"
#include "common/values.cuh"

namespace FERRO_NAMESPACE {

template <class T>
static int copy_clean_as(const CopyCleanArgs args, void* stream) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const bool valid = is_valid(args.from, i);
    const T value = valid ? value_at<T>(args.from, i) : T(0);
    store<T>(args.to, i, args.is_boolean ? T(value != 0) : value);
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
    case Storage::Int128:
      return copy_clean_as<int128_t>(args, stream);
    default:
      return copy_clean_as<int64_t>(args, stream);
  }
}

FERRO_LAUNCHER(pack_bits, PackBitsArgs) {
  return for_each(stream, (args.rows + 7) / 8, [=] FERRO_DEVICE(int64_t byte) {
    uint8_t bits = 0;
    for (int bit = 0; bit < 8 && 8 * byte + bit < args.rows; ++bit) {
      bits |= (args.flags[8 * byte + bit] != 0) << bit;
    }
    args.bits[byte] = bits;
  });
}

FERRO_LAUNCHER(unpack_bits, UnpackBitsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const int64_t at = args.first_bit + row;
    args.flags[row] = args.bits[at / 8] >> at % 8 & 1;
  });
}

}  // namespace FERRO_NAMESPACE
