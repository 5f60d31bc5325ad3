#include "column/strings.h"
#include "common/values.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(string_sizes, StringSizesArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t i) {
    const bool present = i < args.rows && is_valid(args.strings, i);
    args.sizes[i] = present ? value_at<Bytes>(args.strings, i).size : 0;
  });
}

FERRO_LAUNCHER(count_text, CountTextArgs) {
  const int64_t threads = kOnGpu ? (args.rows + 31) / 32 : 1;
  return for_each(stream, threads, [=] FERRO_DEVICE(int64_t thread) {
    int64_t bytes = 0;
    for (int32_t c = 0; c < args.strings.count; ++c) {
      const ColumnView column = args.strings.columns[c];
      for (int64_t row = thread; row < args.rows; row += threads) {
        if (is_valid(column, row)) bytes += value_at<Bytes>(column, row).size;
      }
    }
    atomic_add(args.total, bytes);
  });
}

FERRO_LAUNCHER(copy_strings, CopyStringsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const int64_t size = args.offsets[i + 1] - args.offsets[i];
    if (size > 0) memcpy(args.bytes + args.offsets[i], args.strings[i].data, size);
  });
}

FERRO_LAUNCHER(view_strings, ViewStringsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    args.strings[i] = {args.bytes + args.offsets[i], args.offsets[i + 1] - args.offsets[i]};
  });
}

FERRO_LAUNCHER(move_views, MoveViewsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    if (args.strings.valid && !args.strings.valid[i]) return;
    Bytes& view = static_cast<Bytes*>(args.strings.values)[i];
    const auto address = reinterpret_cast<size_t>(view.data);
    for (int32_t h = 0; h < args.heap_count; ++h) {
      const MovedHeap heap = args.heaps[h];
      if (address >= heap.from && address + view.size <= heap.from + heap.bytes) {
        view.data = reinterpret_cast<const uint8_t*>(address - heap.from + heap.to);
        return;
      }
    }
  });
}

}  // namespace FERRO_NAMESPACE
