// The functions of structs, arrays and maps.
#pragma once

#include "expr/nested/order_key.cuh"
#include "expr/nested/search.cuh"
#include "expr/primitive.cuh"

namespace FERRO_NAMESPACE {

FERRO_PRIMITIVE(Size, Bytes array) { return nested::count_elements(array); }

FERRO_PRIMITIVE(MapKeys, Bytes map) { return nested::map_keys(map); }

FERRO_PRIMITIVE(MapValues, Bytes map) { return nested::map_values(map); }

FERRO_PRIMITIVE(Unrank, Bytes key) { return nested::unrank(key); }

FERRO_PRIMITIVE(Element, Storage of, Bytes value, int64_t index) {
  const nested::Array array(value, of);
  return index >= 0 && index < array.count() ? nested::result_of(array[index]) : Result::null();
}

FERRO_PRIMITIVE(Field, Storage of, Bytes fields, int32_t index, int32_t count) {
  return nested::result_of(nested::read_field(fields, count, index, of));
}

FERRO_PRIMITIVE(MakeArray, Storage of, const Call& call, TextHeap& heap) {
  return nested::make_array(of, call.count - 1, heap,
                            [&](int at) { return nested::item_of(call, 1 + at, of); });
}

FERRO_PRIMITIVE(MakeStruct, nested::Storages of, const Call& call, TextHeap& heap) {
  return nested::make_struct(of, heap,
                             [&](int at) { return nested::item_of(call, 1 + at, of[at]); });
}

FERRO_PRIMITIVE(MakeMap, Bytes keys, Bytes values, TextHeap& heap) {
  return nested::make_map(keys, values, heap);
}

FERRO_PRIMITIVE(NewList, int128_t capacity, TextHeap& heap) {
  return nested::new_list(capacity, heap);
}

FERRO_PRIMITIVE(Append, nested::Storages of, Bytes list, const Call& call) {
  if (call.is_null(1)) return Result::null();
  for (int at = 2; at < call.count; ++at) {
    list = nested::append(list, nested::item_of(call, at, of[at - 2]));
  }
  return list;
}

FERRO_PRIMITIVE(ListToArray, Storage of, Bytes list, TextHeap& heap) {
  return nested::make_array(of, list.size / nested::kListItemBytes, heap,
                            [&](int64_t at) { return nested::list_item(list, at); });
}

FERRO_PRIMITIVE(ListToStruct, nested::Storages of, Bytes list, TextHeap& heap) {
  return nested::make_struct(of, heap, [&](int at) { return nested::list_item(list, at); });
}

FERRO_PRIMITIVE(Flatten, Storage of, Bytes arrays, TextHeap& heap) {
  return nested::flatten(arrays, of, heap);
}

FERRO_PRIMITIVE(Join, Bytes strings, Bytes separator, TextHeap& heap) {
  return nested::join(strings, separator, heap);
}

FERRO_PRIMITIVE(Find, Storage of, Bytes array, Value, const Call& call) {
  return call.is_null(1) ? Result::null() : nested::find(array, nested::item_of(call, 2, of), of);
}

FERRO_PRIMITIVE(SortedIndices, Storage of, Bytes array, bool descends, bool nulls_first,
                bool signed_zeros, TextHeap& heap, Watch& watch) {
  const nested::ElementOrder order{nested::Array(array, of), descends, nulls_first, signed_zeros};
  return nested::sorted_indices(order, heap, watch);
}

FERRO_PRIMITIVE(EqualIndices, Storage of, Bytes array, bool wants_last, TextHeap& heap,
                Watch& watch) {
  const nested::ElementOrder order{nested::Array(array, of), false, true, false};
  return nested::equal_indices(order, wants_last, heap, watch);
}

FERRO_PRIMITIVE(OrderKey, nested::Storages of, Bytes value, Bytes shape, bool attaches_value,
                TextHeap& heap) {
  const auto* const parts = reinterpret_cast<const nested::ShapePart*>(shape.data);
  return nested::order_key(value, parts, of, attaches_value, heap);
}

}  // namespace FERRO_NAMESPACE
