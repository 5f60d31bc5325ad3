// The functions of structs, arrays and maps. They are few, since the plugin composes Spark's from
// these and from loops. Comments give the operands, and after a semicolon the types that the plan
// names. The compiler adds those as a last operand: a byte of `Storage` for each.
#pragma once

#include "common/types.h"

enum class NestedOpcode : uint8_t {
  // These give a number, or a view into their first operand.
  Size,       // array
  Element,    // array, index; element. Null outside the array.
  Field,      // struct, index, the number of fields; field
  MapKeys,    // map
  MapValues,  // map
  Unrank,     // what `OrderKey` gave with the value attached

  // A list is an array or a struct in the making. It grows in place, so each state has one use.
  NewList,       // capacity
  ListToArray,   // list; element
  ListToStruct,  // list; each field

  MakeMap,  // keys, values
  Flatten,  // array of arrays; element. Null if one of them is.
  Join,     // array of strings, separator. Leaves out nulls.

  // These give an array of indices. The sort is stable.
  SortedIndices,  // array, whether descending, whether nulls come first, whether -0.0 < 0.0;
                  // element
  EqualIndices,   // array, whether each element's last equal is wanted or its first; element

  OrderKey,  // value, shape, whether to attach the value; each part of the shape

  // From here on, operands may be null.
  MakeArray,   // elements; element
  MakeStruct,  // fields; each field
  Append,      // list, items; each item
  Find,        // array, item; element. The first index, or -1. Null finds null.
};

// The most levels of structs, arrays and maps in a type.
constexpr int32_t kMaxNesting = 16;
