// Where the interpreter calls the functions of structs, arrays and maps.
#pragma once

#include "expr/nested/order_key.cuh"
#include "expr/nested/search.cuh"

namespace FERRO_NAMESPACE {

FERRO_NOINLINE Result call_nested(const Call& call, TextHeap& heap) {
  using namespace nested;
  const auto opcode = static_cast<NestedOpcode>(call.parameter);
  for (int i = 0; opcode < NestedOpcode::MakeArray && i < call.count; ++i) {
    if (call.is_null(i)) return Result::null();
  }
  const Bytes value = call[0].bytes;
  switch (opcode) {
    case NestedOpcode::Size:
      return count_elements(value);
    case NestedOpcode::Element: {
      const Array array(value, storage_of(call));
      const int64_t index = call[1].int64();
      return index >= 0 && index < array.count() ? result_of(array[index]) : Result::null();
    }
    case NestedOpcode::Field:
      return result_of(read_field(value, call[2].int32(), call[1].int32(), storage_of(call)));
    case NestedOpcode::MapKeys:
      return map_keys(value);
    case NestedOpcode::MapValues:
      return map_values(value);
    case NestedOpcode::Unrank:
      return unrank(value);
    case NestedOpcode::NewList:
      return new_list(call[0].integer, heap);
    case NestedOpcode::ListToArray:
    case NestedOpcode::ListToStruct:
      return nested::make(call, opcode == NestedOpcode::ListToStruct, true, heap);
    case NestedOpcode::MakeMap:
      return make_map(value, call[1].bytes, heap);
    case NestedOpcode::Flatten:
      return nested::flatten(value, storage_of(call), heap);
    case NestedOpcode::Join:
      return nested::join(value, call[1].bytes, heap);
    case NestedOpcode::SortedIndices: {
      const ElementOrder order{Array(value, storage_of(call)), call[1].int32() != 0,
                               call[2].int32() != 0, call[3].int32() != 0};
      return sorted_indices(order, heap);
    }
    case NestedOpcode::EqualIndices: {
      const ElementOrder order{Array(value, storage_of(call)), false, true, false};
      return equal_indices(order, call[1].int32() != 0, heap);
    }
    case NestedOpcode::OrderKey:
      return order_key(call, heap);
    case NestedOpcode::MakeArray:
    case NestedOpcode::MakeStruct:
      return nested::make(call, opcode == NestedOpcode::MakeStruct, false, heap);
    case NestedOpcode::Append:
      return nested::append(call);
    default:
      if (call.is_null(0)) return Result::null();
      return nested::find(value, item_of(call, 1, storage_of(call)), storage_of(call));
  }
}

}  // namespace FERRO_NAMESPACE
