// Finding lines, and exchanging the odd ones with Spark.

#include "common/values.cuh"
#include "csv/line.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(mark_lines, MarkLines) {
  const int64_t tiles = (args.text.size + kTileBytes - 1) / kTileBytes;
  return for_each(stream, tiles + 1, [=] FERRO_DEVICE(int64_t tile) {
    const int64_t first = tile * kTileBytes;
    const int size = lesser<int64_t>(kTileBytes, args.text.size - first);
    uint64_t ends = 0;
    for (int i = 0; i < size; ++i) {
      ends |= uint64_t{csv::ends_line(args.text.data, first + i, args.line_end)} << i;
    }
    uint64_t starts = 0;
    if (size > 0) {
      const bool after_end = tile == 0 || csv::ends_line(args.text.data, first - 1, args.line_end);
      starts = (ends << 1 | after_end) & ~ends & ~uint64_t{0} >> (kTileBytes - size);
      args.marks[tile] = starts;
    }
    args.counts[tile] = count_ones(starts);
  });
}

FERRO_LAUNCHER(list_lines, ListLines) {
  return for_each(stream, args.tiles, [=] FERRO_DEVICE(int64_t tile) {
    int32_t* to = args.starts + args.before[tile];
    for (uint64_t marks = args.marks[tile]; marks != 0; marks &= marks - 1) {
      *to++ = tile * kTileBytes + count_ones(~marks & (marks - 1));
    }
  });
}

FERRO_LAUNCHER(view_lines, ViewLines) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    args.views[i] = csv::read_line(args.text + args.starts[args.lines[i]], args.line_end).text;
    args.ranks[i] = args.first_rank + args.lines[i];
  });
}

FERRO_LAUNCHER(place_rows, PlaceRows) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t row) {
    for (int32_t column = 0; column < args.from.count; ++column) {
      const ColumnView from = args.from.columns[column];
      const ColumnOut to = args.to[column];
      copy_value(from, row, to, args.lines[row]);
      if (to.valid != nullptr) to.valid[args.lines[row]] = is_valid(from, row);
    }
  });
}

}  // namespace FERRO_NAMESPACE
