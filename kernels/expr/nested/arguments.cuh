// Between the interpreter's values and the items of nested ones.
#pragma once

#include "common/nested.cuh"
#include "expr/call.cuh"

namespace FERRO_NAMESPACE::nested {

// Of the types that a call names.
struct Storages {
  FERRO_INLINE explicit Storages(Bytes each) : bytes(each) {}
  FERRO_INLINE Storage operator[](int64_t at) const { return static_cast<Storage>(bytes.data[at]); }

  Bytes bytes;
};

FERRO_INLINE Item item_of(const Call& call, int operand, Storage storage) {
  if (call.is_null(operand)) return {};
  const Value& value = call[operand];
  return is_real(storage) ? Item::of_real(value.real) : Item::of_integer(value.integer);
}

FERRO_INLINE Result result_of(const Item& item) {
  return item.valid ? Result(item.integer) : Result::null();
}

}  // namespace FERRO_NAMESPACE::nested
