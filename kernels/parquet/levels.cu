// Decodes the levels of nested leaves, a warp to each kind of a page's levels.
#include "parquet/assemble.h"
#include "parquet/hybrid.cuh"

namespace FERRO_NAMESPACE {
namespace {

FERRO_INLINE void decode_run(const LevelRun run, int32_t* status) {
  bool in_range = true;
  const auto put = [&](int64_t at, uint32_t level) {
    in_range &= level <= run.greatest;
    run.levels[at] = static_cast<uint8_t>(level);
    if (run.valid != nullptr) run.valid[at] = level == run.greatest;
  };
  const auto repeated = [&](int64_t at, int64_t count, uint32_t level) {
    for (int64_t i = lane(); i < count; i += kWarpWidth) put(at + i, level);
  };
  const int width = 64 - leading_zeros(run.greatest);
  const auto packed = [&](int64_t at, int64_t count, const uint8_t* data, int64_t bit) {
    for (int64_t i = lane(); i < count; i += kWarpWidth) {
      put(at + i, load_bits(data, bit + i * width) & low_bits(width));
    }
  };
  const bool ok =
      width == 0 || for_each_run({run.data, run.size}, width, {0, run.count}, repeated, packed);
  if (width == 0 || !ok) {
    warp_sync();
    repeated(0, run.count, 0);
  }
  if (!ok || !in_range) report(status, run.group, Fault::BadLevels);
}

}  // namespace

FERRO_LAUNCHER(decode_levels, DecodeLevels) {
  return for_each_warp(stream, args.count,
                       [=] FERRO_DEVICE(int64_t i) { decode_run(args.runs[i], args.status); });
}

}  // namespace FERRO_NAMESPACE
