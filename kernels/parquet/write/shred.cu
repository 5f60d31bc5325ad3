#include "common/nested.cuh"
#include "common/search.cuh"
#include "parquet/write/shred.h"

namespace FERRO_NAMESPACE {
namespace {

FERRO_INLINE Bytes array_of(const EntryList& parent, int64_t entry, Descent descent) {
  const Bytes value = value_at<Bytes>(parent.values, entry);
  if (descent == Descent::Elements) return value;
  return descent == Descent::Keys ? nested::map_keys(value) : nested::map_values(value);
}

// The parent of a child's entry. Every parent has at least one.
FERRO_INLINE int64_t parent_of(const DescendArgs& args, int64_t entry) {
  return partition_point<int64_t>(0, args.parent.count - 1,
                                  [&](int64_t i) { return args.offsets[i + 1] <= entry; });
}

// As in an `UnsafeRow`, a variant is the size of its value, the value, and the metadata.
FERRO_INLINE Bytes variant_field(Bytes whole, int64_t index) {
  const int64_t start = sizeof(int32_t), end = start + nested::read<int32_t>(whole.data);
  return index == 0 ? Bytes{whole.data + start, end - start}
                    : Bytes{whole.data + end, whole.size - end};
}

FERRO_INLINE void descend_to(const DescendArgs& args, int64_t entry) {
  const bool is_field = args.descent <= Descent::VariantField;
  const int64_t parent = is_field ? entry : parent_of(args, entry);
  const int64_t index = is_field ? args.field : entry - args.offsets[parent];
  int definition = args.parent.definitions[parent];
  bool exists = is_valid(args.parent.values, parent);
  nested::Item item;
  if (exists && is_field) {
    const Bytes value = value_at<Bytes>(args.parent.values, parent);
    item = args.descent == Descent::VariantField
               ? nested::Item(variant_field(value, index))
               : nested::read_field(value, args.fields, index, args.values.storage);
  } else if (exists) {
    const nested::Array array(array_of(args.parent, parent, args.descent), args.values.storage);
    exists = index < array.count();
    if (exists) item = array[index];
    definition += exists;
  }
  if (exists && !item.valid && !args.optional) *args.stray_null = 1;
  args.values.valid[entry] = item.valid;
  nested::store_item(args.values, entry, item);
  args.definitions[entry] = definition + (item.valid && args.optional);
  if (is_field) return;
  const uint8_t inherited =
      args.parent.repetitions == nullptr ? 0 : args.parent.repetitions[parent];
  args.repetitions[entry] = index == 0 ? inherited : args.repetition;
}

}  // namespace

FERRO_LAUNCHER(count_entries, CountEntriesArgs) {
  return for_each(stream, args.parent.count + 1, [=] FERRO_DEVICE(int64_t i) {
    int64_t count = i < args.parent.count;
    if (count > 0 && is_valid(args.parent.values, i)) {
      count = greater(count, nested::count_elements(array_of(args.parent, i, args.descent)));
    }
    args.counts[i] = count;
  });
}

FERRO_LAUNCHER(descend, DescendArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) { descend_to(args, i); });
}

FERRO_LAUNCHER(move_starts, MoveStartsArgs) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    args.to[i] = static_cast<int32_t>(args.offsets[args.from == nullptr ? i : args.from[i]]);
  });
}

}  // namespace FERRO_NAMESPACE
