#include "common/nested.cuh"
#include "common/search.cuh"
#include "compute/items.h"

namespace FERRO_NAMESPACE {

using nested::Item;
using nested::Layout;

FERRO_LAUNCHER(count_items, CountItemsArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const Item array = nested::item_at(args.arrays, row);
    args.counts[row] = array.valid ? nested::count_elements(array.bytes) : 0;
  });
}

FERRO_LAUNCHER(read_items, ReadItemsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t at) {
    const nested::Array array(args.arrays[args.owners[at]], args.values.storage);
    const Item item = array[args.places[at]];
    nested::store_item(args.values, at, item);
    args.values.valid[at] = item.valid;
  });
}

FERRO_INLINE bool joins(const ItemsView& items) { return items.separators.values != nullptr; }

// What follows a string that is joined.
FERRO_INLINE Bytes separator_after(const ItemsView& items, int64_t at) {
  const int32_t owner = items.owners[at];
  const bool is_last = at + 1 == items.count || items.owners[at + 1] != owner;
  return is_last || !is_valid(items.separators, owner) ? Bytes{}
                                                       : value_at<Bytes>(items.separators, owner);
}

FERRO_LAUNCHER(measure_items, MeasureItemsArgs) {
  const ItemsView items = args.items;
  return for_each(stream, items.count + 1, [=] FERRO_DEVICE(int64_t at) {
    const Storage storage = items.values.storage;
    if (at == items.count) {
      args.sizes[at] = 0;
    } else if (const Item item = nested::item_at(items.values, at); joins(items)) {
      args.sizes[at] = item.bytes.size + separator_after(items, at).size;
    } else {
      args.sizes[at] = Layout::of_array(1, storage).tail_bytes(item, storage);
    }
  });
}

FERRO_LAUNCHER(measure_owners, MeasureOwnersArgs) {
  const ItemsView items = args.items;
  return for_each(stream, items.rows + 1, [=] FERRO_DEVICE(int64_t row) {
    const auto first_of = [&](int64_t owner) {
      return partition_point(0, items.count, [&](int32_t at) { return items.owners[at] < owner; });
    };
    const int32_t first = first_of(row), end = first_of(row + 1);
    int64_t size = args.item_starts[end] - args.item_starts[first];
    if (row < items.rows && !joins(items)) {
      size += Layout::of_array(end - first, items.values.storage).tail;
    }
    args.firsts[row] = first;
    args.sizes[row] = size;
    if (size > nested::kMaxBytes) *args.too_large = 1;
  });
}

FERRO_INLINE void write_element(const WriteItemsArgs& args, int64_t at) {
  const Storage storage = args.items.values.storage;
  const int32_t owner = args.items.owners[at], first = args.firsts[owner], index = at - first;
  const Layout layout = Layout::of_array(args.firsts[owner + 1] - first, storage);
  const int64_t tail = layout.tail + args.item_starts[at] - args.item_starts[first];
  const Item item = nested::item_at(args.items.values, at);
  uint8_t* const array = args.heap + args.row_starts[owner];
  args.text_offsets[at] = args.row_starts[owner] + tail;
  if (!item.valid) {
    atomic_or(reinterpret_cast<uint32_t*>(array + layout.null_bits) + index / 32, 1u << index % 32);
  } else if (storage == Storage::Bytes) {
    nested::write(array + layout.slot(index), tail << 32 | item.bytes.size);
  } else {
    nested::write_item(array, layout, index, item, storage, tail);
  }
}

FERRO_LAUNCHER(write_items, WriteItemsArgs) {
  const ItemsView items = args.items;
  FERRO_TRY(for_each(stream, items.rows, [=] FERRO_DEVICE(int64_t row) {
    uint8_t* const start = args.heap + args.row_starts[row];
    args.views[row] = {start, args.row_starts[row + 1] - args.row_starts[row]};
    if (!joins(items)) nested::write<int64_t>(start, args.firsts[row + 1] - args.firsts[row]);
  }));
  return for_each(stream, items.count, [=] FERRO_DEVICE(int64_t at) {
    if (!joins(items)) return write_element(args, at);
    args.text_offsets[at] = args.item_starts[at];
    if (const auto [separator, size] = separator_after(items, at); size > 0) {
      memcpy(args.heap + args.item_starts[at + 1] - size, separator, size);
    }
  });
}

}  // namespace FERRO_NAMESPACE
