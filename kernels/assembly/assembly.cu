#include "assembly/assembly.h"
#include "common/nested.cuh"
#include "common/search.cuh"

namespace FERRO_NAMESPACE {
namespace {

// How many elements begin before the `index`th array or map does.
FERRO_INLINE int64_t elements_before(const AssemblyView& assembly, int64_t index) {
  if (index == assembly.count) return assembly.element_count;
  const int64_t entry = assembly.starts == nullptr ? index : assembly.starts[index];
  return partition_point<int64_t>(0, assembly.element_count,
                                  [&](int64_t i) { return assembly.element_starts[i] < entry; });
}

FERRO_INLINE int64_t put_array(uint8_t* to, const ColumnView elements, int64_t first, int64_t end) {
  nested::Writer array(to, nested::Layout::of_array(end - first, elements.storage));
  for (int64_t i = first; i < end; ++i) array.add(nested::item_at(elements, i), elements.storage);
  return array.size();
}

FERRO_INLINE bool is_defined(const AssemblyView& assembly, int64_t index) {
  const int64_t entry = assembly.starts == nullptr ? index : assembly.starts[index];
  return assembly.definitions == nullptr || assembly.definitions[entry] >= assembly.definition;
}

// Gives the size of a value that is not null, and writes it unless `to` is null.
FERRO_INLINE int64_t put_value(uint8_t* to, const AssemblyView& assembly, int64_t index) {
  const TableView parts = assembly.parts;
  if (assembly.container == Container::Struct) {
    nested::Writer fields(to, nested::Layout::of_struct(parts.count));
    for (int32_t i = 0; i < parts.count; ++i) {
      fields.add(nested::item_at(parts.columns[i], index), parts.columns[i].storage);
    }
    return fields.size();
  }
  const int64_t first = elements_before(assembly, index);
  const int64_t end = elements_before(assembly, index + 1);
  const bool is_map = assembly.container == Container::Map;
  int64_t size = is_map ? nested::kMapHeaderBytes : 0;
  for (int32_t i = 0; i < parts.count; ++i) {
    const int64_t bytes = put_array(to == nullptr ? to : to + size, parts.columns[i], first, end);
    if (is_map && i == 0 && to != nullptr) nested::write(to, bytes);
    size += bytes;
  }
  return size;
}

}  // namespace

FERRO_LAUNCHER(measure_assembly, MeasureAssembly) {
  return for_each(stream, args.assembly.count + 1, [=] FERRO_DEVICE(int64_t i) {
    const bool present = i < args.assembly.count && is_defined(args.assembly, i);
    const int64_t size = present ? put_value(nullptr, args.assembly, i) : 0;
    args.sizes[i] = size > nested::kMaxBytes ? int64_t{1} << 36 : size;
  });
}

FERRO_LAUNCHER(write_assembly, WriteAssembly) {
  return for_each(stream, args.assembly.count, [=] FERRO_DEVICE(int64_t i) {
    uint8_t* const to = args.heap + args.offsets[i];
    const bool present = is_defined(args.assembly, i);
    args.out.valid[i] = present;
    store(args.out, i, Bytes{to, present ? put_value(to, args.assembly, i) : 0});
  });
}

}  // namespace FERRO_NAMESPACE
