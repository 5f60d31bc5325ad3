// Putting structs, arrays and maps together from the columns of their parts.
#pragma once

#include "common/types.h"

enum class Container : uint8_t {
  Struct,
  Array,
  Map,
};

// `count` structs, arrays or maps, each of which begins at an *entry*.
struct AssemblyView {
  Container container;
  // The fields, with a row for each struct; or the elements; or the keys and the values.
  TableView parts;
  // One for each entry, of which those below `definition` mean null. Null if no value is.
  const uint8_t* definitions;
  uint8_t definition;
  // The rising entries at which the values begin, or null for 0, 1, 2...
  const int32_t* starts;
  int64_t count;
  // Likewise for the rows of `parts`, unless they are fields.
  const int32_t* element_starts;
  int64_t element_count;
};

// Writes each value's size, and then a 0. A value that is too large for Spark counts for more than
// any device has.
struct MeasureAssembly {
  AssemblyView assembly;
  int64_t* sizes;
};
FERRO_LAUNCHER(measure_assembly, MeasureAssembly);

struct WriteAssembly {
  AssemblyView assembly;
  // The prefix sums of the sizes.
  const int64_t* offsets;
  uint8_t* heap;
  ColumnOut out;
};
FERRO_LAUNCHER(write_assembly, WriteAssembly);
