#include "common/nested.cuh"
#include "compute/accumulators/elements.h"
#include "compute/accumulators/summary.cuh"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

using nested::Item;
using nested::Layout;

constexpr int64_t kListHeaderBytes = 16;
constexpr int64_t kRecordSizeBytes = 4;

FERRO_INLINE Bytes array_in(Bytes list) {
  return {list.data + kListHeaderBytes, list.size - kListHeaderBytes};
}

// With its size. Only for text does that depend on the value.
FERRO_INLINE int64_t record_bytes(const Item& value, Storage storage) {
  const Layout layout = Layout::of_struct(2);
  return kRecordSizeBytes + layout.tail + layout.tail_bytes(value, storage);
}

FERRO_INLINE int32_t record_size_at(const uint8_t* record) {
  return static_cast<int32_t>(uint32_t{record[0]} << 24 | record[1] << 16 | record[2] << 8 |
                              record[3]);
}

FERRO_INLINE void write_record_size(uint8_t* record, int32_t size) {
  for (int i = 0; i < kRecordSizeBytes; ++i) record[i] = size >> 8 * (3 - i);
}

FERRO_INLINE const uint8_t* next_record(const uint8_t* record) {
  return record + kRecordSizeBytes + record_size_at(record);
}

FERRO_INLINE int64_t elements_in(BufferKind kind, Bytes buffer, Storage storage) {
  if (kind == BufferKind::List) return nested::count_elements(array_in(buffer));
  if (kind == BufferKind::Summary) return summary::count_samples(buffer);
  if (storage != Storage::Bytes) return buffer.size / record_bytes({}, storage);
  int64_t count = 0;
  for (const uint8_t* at = buffer.data; record_size_at(at) >= 0; at = next_record(at)) ++count;
  return count;
}

FERRO_LAUNCHER(count_elements, CountElementsArgs) {
  return for_each(stream, args.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    const bool present = row < args.rows && is_valid(args.buffers, row);
    args.counts[row] =
        present ? elements_in(args.kind, value_at<Bytes>(args.buffers, row), args.storage) : 0;
  });
}

FERRO_INLINE void read_record(const ReadElementsArgs& args, const uint8_t* record, int64_t at) {
  const Bytes row{record + kRecordSizeBytes, 0};
  nested::store_item(args.values, at, nested::read_field(row, 2, 0, args.values.storage));
  args.counts[at] = nested::read_field(row, 2, 1, Storage::Int64).integer;
}

FERRO_LAUNCHER(read_elements, ReadElementsArgs) {
  const Storage storage = args.values.storage;
  // Records of text differ in size, so only a walk along a buffer finds them.
  const bool walks = args.kind == BufferKind::Tally && storage == Storage::Bytes;
  FERRO_TRY(for_each(stream, walks ? args.rows : 0, [=] FERRO_DEVICE(int64_t row) {
    const uint8_t* record = value_at<Bytes>(args.buffers, row).data;
    for (int64_t at = args.starts[row]; at < args.starts[row + 1]; ++at) {
      read_record(args, record, at);
      record = next_record(record);
    }
  }));
  return for_each(stream, args.elements, [=] FERRO_DEVICE(int64_t at) {
    const int32_t row =
        partition_point(0, args.rows, [&](int32_t i) { return args.starts[i + 1] <= at; });
    const Bytes buffer = value_at<Bytes>(args.buffers, row);
    const int64_t index = at - args.starts[row];
    args.ids[at] = args.buffer_ids[row];
    if (args.kind == BufferKind::List) {
      nested::store_item(args.values, at, nested::Array(array_in(buffer), storage)[index]);
    } else if (args.kind == BufferKind::Summary) {
      store(args.values, at, summary::value(buffer, index));
      args.counts[at] = summary::weight(buffer, index);
    } else if (!walks) {
      read_record(args, buffer.data + index * record_bytes({}, storage), at);
    }
  });
}

FERRO_LAUNCHER(number_nans, NumberNansArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const double value = float_at(args.values, row);
    args.keys[row] = value != value ? row : -1;
  });
}

FERRO_LAUNCHER(measure_elements, MeasureElementsArgs) {
  const ElementsView elements = args.elements;
  return for_each(stream, elements.count + 1, [=] FERRO_DEVICE(int64_t at) {
    const Storage storage = elements.values.storage;
    if (at == elements.count) {
      args.sizes[at] = 0;
    } else if (const Item item = nested::item_at(elements.values, at);
               elements.kind == BufferKind::List) {
      args.sizes[at] = Layout::of_array(1, storage).tail_bytes(item, storage);
    } else {
      args.sizes[at] = record_bytes(item, storage);
    }
  });
}

FERRO_INLINE Layout array_of_group(const ElementsView& elements, int64_t group) {
  const int32_t count = elements.offsets[group + 1] - elements.offsets[group];
  return Layout::of_array(count, elements.values.storage);
}

FERRO_LAUNCHER(measure_buffers, MeasureBuffersArgs) {
  const ElementsView elements = args.elements;
  return for_each(stream, elements.groups + 1, [=] FERRO_DEVICE(int64_t group) {
    int64_t size = 0;
    if (group < elements.groups) {
      size = args.element_starts[elements.offsets[group + 1]] -
             args.element_starts[elements.offsets[group]];
      size += elements.kind == BufferKind::List
                  ? kListHeaderBytes + array_of_group(elements, group).tail
                  : kRecordSizeBytes;
    }
    args.sizes[group] = size;
    if (elements.kind == BufferKind::List && size > nested::kMaxBytes) *args.too_large = 1;
  });
}

FERRO_LAUNCHER(write_buffers, WriteBuffersArgs) {
  const ElementsView elements = args.elements;
  FERRO_TRY(for_each(stream, elements.groups, [=] FERRO_DEVICE(int64_t group) {
    uint8_t* const buffer = args.heap + args.buffer_starts[group];
    const int64_t size = args.buffer_starts[group + 1] - args.buffer_starts[group];
    args.buffers[group] = {buffer, size};
    if (elements.kind == BufferKind::List) {
      nested::write<int64_t>(buffer + 8, kListHeaderBytes << 32 | (size - kListHeaderBytes));
      nested::write<int64_t>(buffer + kListHeaderBytes, array_of_group(elements, group).count);
    } else {
      write_record_size(buffer + size - kRecordSizeBytes, -1);
    }
  }));
  return for_each(stream, elements.count, [=] FERRO_DEVICE(int64_t at) {
    const int32_t group = elements.ids[at], first = elements.offsets[group];
    const int64_t bytes_before = args.element_starts[at] - args.element_starts[first];
    uint8_t* const buffer = args.heap + args.buffer_starts[group];
    const Item item = nested::item_at(elements.values, at);
    const Storage storage = elements.values.storage;
    if (elements.kind == BufferKind::List) {
      const Layout layout = array_of_group(elements, group);
      nested::write_item(buffer + kListHeaderBytes, layout, at - first, item, storage,
                         layout.tail + bytes_before);
    } else {
      nested::Writer row(buffer + bytes_before + kRecordSizeBytes, Layout::of_struct(2));
      row.add(item, storage);
      row.add(Item::of_integer(elements.counts[at]), Storage::Int64);
      write_record_size(buffer + bytes_before, row.size());
    }
  });
}

FERRO_LAUNCHER(unwrap_lists, UnwrapListsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.arrays[row] = array_in(args.buffers[row]);
  });
}

FERRO_LAUNCHER(find_percentiles, FindPercentilesArgs) {
  return for_each(stream, args.groups, [=] FERRO_DEVICE(int64_t group) {
    const int32_t begin = args.offsets[group], end = args.offsets[group + 1];
    const int64_t total = args.counts_before[end] - args.counts_before[begin];
    // The first element whose count, with those before it, is at least `rank`.
    const auto reaching = [&](int64_t rank) {
      if (begin == end) return -1;
      if (rank >= total) return end - 1;
      return partition_point(begin, end - 1, [&](int32_t i) {
        return args.counts_before[i + 1] - args.counts_before[begin] < rank;
      });
    };
    const double position = (args.discrete ? total : total - 1) * args.fraction;
    const auto below = static_cast<int64_t>(floor(position));
    const auto above = static_cast<int64_t>(ceil(position));
    args.lower[group] = reaching(args.discrete ? above : below + 1);
    args.higher[group] = reaching(args.discrete ? above : above + 1);
    args.totals[group] = total;
  });
}

}  // namespace FERRO_NAMESPACE
