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

// A thread copies a string of up to so many bytes. Warps share a longer one, such as the list that
// a large group has collected, each taking a stretch of this size of the output.
constexpr int64_t kStretchBytes = 4096;

FERRO_INLINE Bytes string_at(const ColumnView& strings, int64_t row) {
  return is_valid(strings, row) ? value_at<Bytes>(strings, row) : Bytes{};
}

// The row whose string has this byte of the output, if any has.
FERRO_INLINE int64_t row_with_byte(const CopyStringsArgs& args, int64_t byte) {
  int64_t row = 0;
  for (int64_t end = args.rows; row + 1 < end;) {
    const int64_t middle = (row + end) / 2;
    (args.offsets[middle] <= byte ? row : end) = middle;
  }
  return row;
}

// Copies what a long string has between two bytes of the output.
FERRO_INLINE void copy_stretch(const CopyStringsArgs& args, int64_t row, int64_t begin,
                               int64_t end) {
  const auto [from, size] = string_at(args.strings, row);
  if (size <= kStretchBytes) return;
  const int64_t start = args.offsets[row], stop = start + size;
  for (int64_t at = greater(begin, start) + lane(); at < lesser(end, stop); at += kWarpWidth) {
    args.bytes[at] = from[at - start];
  }
}

FERRO_LAUNCHER(copy_strings, CopyStringsArgs) {
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t i) {
    const auto [from, size] = string_at(args.strings, i);
    if (size > 0 && (size <= kStretchBytes || !kOnGpu)) {
      memcpy(args.bytes + args.offsets[i], from, size);
    }
  }));
  if (!kOnGpu || args.rows == 0 || args.total <= kStretchBytes) return 0;
  const int64_t stretches = (args.total + kStretchBytes - 1) / kStretchBytes;
  return for_each_warp(stream, stretches, [=] FERRO_DEVICE(int64_t stretch) {
    const int64_t begin = stretch * kStretchBytes, end = lesser(begin + kStretchBytes, args.total);
    // A string longer than a stretch cannot lie within one, so it has its first or its last byte.
    const int64_t first = row_with_byte(args, begin), last = row_with_byte(args, end - 1);
    copy_stretch(args, first, begin, end);
    if (last != first) copy_stretch(args, last, begin, end);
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
