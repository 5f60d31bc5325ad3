#include "compute/group.h"
#include "compute/rows.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(key_range, KeyRangeArgs) {
  const int32_t threads = kOnGpu ? (args.rows + 63) / 64 : 1;
  return for_each(stream, threads, [=] FERRO_DEVICE(int64_t thread) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int64_t row = thread; row < args.rows; row += threads) {
      if (!is_valid(args.key, row)) continue;
      least = lesser(least, integer_at(args.key, row));
      most = greater(most, integer_at(args.key, row));
    }
    if (least < atomic_load(args.range)) atomic_min(args.range, least);
    if (most > atomic_load(args.range + 1)) atomic_max(args.range + 1, most);
  });
}

// Leaves the lowest row with this key in the key's slot, and returns the slot.
FERRO_INLINE int32_t insert(TableView keys, int32_t row, const Slots& table) {
  int64_t slot = table.count - 1;
  if (!table.direct) {
    slot &= hash_row(keys, row);
  } else if (is_valid(keys.columns[0], row)) {
    slot = integer_at(keys.columns[0], row) - table.base;
  }
  for (;; slot = (slot + 1) & (table.count - 1)) {
    // Looking first keeps the many rows of a common key from queueing for one atomic.
    int32_t holder = atomic_load(table.slots + slot);
    if (holder < 0) holder = atomic_cas(table.slots + slot, -1, row);
    if (holder < 0) return slot;
    if (table.direct || rows_equal(keys, row, keys, holder)) {
      if (row < holder) atomic_min(table.slots + slot, row);
      return slot;
    }
  }
}

FERRO_LAUNCHER(find_groups, FindGroupsArgs) {
  FERRO_TRY(for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.slot_of_row[row] = insert(args.keys, row, args.table);
  }));
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.is_first[row] = args.table.slots[args.slot_of_row[row]] == row;
  });
}

FERRO_LAUNCHER(number_groups, NumberGroupsArgs) {
  FERRO_TRY(for_each(stream, args.groups, [=] FERRO_DEVICE(int64_t group) {
    args.table.slots[args.ids[args.first_rows[group]]] = group;
  }));
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    args.ids[row] = args.table.slots[args.ids[row]];
  });
}

FERRO_INLINE int32_t find_direct(const ColumnView& key, int32_t row, const Slots& table) {
  const uint64_t slot = uint64_t(integer_at(key, row)) - uint64_t(table.base);
  return is_valid(key, row) && slot < uint64_t(table.count - 1) ? table.slots[slot] : -1;
}

FERRO_INLINE int32_t find_hashed(const LookUpArgs& args, int32_t row) {
  if (has_null(args.keys, row)) return -1;
  for (uint64_t slot = hash_row(args.keys, row);; ++slot) {
    const int32_t group = args.table.slots[slot & (args.table.count - 1)];
    if (group < 0 || rows_equal(args.keys, row, args.group_keys, group)) return group;
  }
}

FERRO_LAUNCHER(look_up, LookUpArgs) {
  return for_each(stream, args.rows, [=] FERRO_DEVICE(int64_t row) {
    const int32_t group = args.table.direct ? find_direct(args.keys.columns[0], row, args.table)
                                            : find_hashed(args, row);
    args.ids[row] = group;
    args.found[row] = group >= 0;
  });
}

}  // namespace FERRO_NAMESPACE
