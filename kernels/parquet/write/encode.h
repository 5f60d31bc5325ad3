// Encoding Parquet pages, a warp to a page. The pages of all columns and row groups of a batch go
// through three launches together: one fills hash tables, one surveys, and one writes.
#pragma once

#include "common/types.h"

// What a value becomes in the file.
enum class PlainForm : uint8_t {
  Boolean,
  Int32,
  Int64,
  // Microseconds, rounded down.
  Millis,
  Int96,
  Float,
  Double,
  // Big-endian two's complement.
  Decimal,
  Binary,
};

// A column of the file. It has an *entry* for each value, null and empty array.
struct LeafView {
  ColumnView values;
  // A level for each entry, unless its width is 0.
  const uint8_t* repetitions;
  const uint8_t* definitions;
  // Each row's first entry, and then the number of entries. Null if each row is one entry.
  const int32_t* starts;
  // Two for each entry, all -1 at first, which hold a hash table for each chunk. Null if the leaf
  // is to have no dictionary.
  int32_t* slots;
  // Room for a number for each entry, if the leaf has `slots` or is boolean.
  int32_t* numbers;
  // Bytes of a plain value, or of the length before it.
  int32_t size;
  PlainForm form;
  // Bits of a level.
  uint8_t repetition_width;
  uint8_t definition_width;
};

// The rows of a page, and those of its chunk.
struct PageSpan {
  int32_t leaf;
  int32_t chunk;
  int32_t first_row;
  int32_t end_row;
  int32_t chunk_first_row;
  int32_t chunk_end_row;
};

struct PageList {
  const LeafView* leaves;
  const PageSpan* spans;
  int64_t count;
  // The size of each chunk's dictionary, 0 at first. One that passes the limit is given up.
  int64_t* dictionary_bytes;
  int64_t dictionary_limit;
};

// Leaves in each hash table the first entry with each value, and in `numbers` each entry's slot.
struct FindDistinctArgs {
  PageList pages;
};
FERRO_LAUNCHER(find_distinct, FindDistinctArgs);

// Sizes are those of the plain encoding, but a boolean counts as a byte.
struct PageSurvey {
  int64_t entries;
  int64_t values;
  int64_t bytes;
  // The values that no earlier page of the chunk has. None if the chunk has no dictionary.
  int64_t new_values;
  int64_t new_bytes;
  // The entries with the extreme values, if there are values.
  int64_t least;
  int64_t greatest;
  int64_t least_bytes;
  int64_t greatest_bytes;
};

struct SurveyPagesArgs {
  PageList pages;
  PageSurvey* surveys;
};
FERRO_LAUNCHER(survey_pages, SurveyPagesArgs);

// Levels and indices are cut into stretches of this many. A stretch of `width`-bit numbers takes at
// most `kStretch / 8 * width + 1` bytes.
constexpr int32_t kStretch = 32;

// Where a page goes, in bytes from the start of the output.
struct PagePlan {
  int64_t body;
  // The least and then the greatest value, plain.
  int64_t bounds;
  // The page's new values, within its chunk's dictionary.
  int64_t new_values;
  int32_t first_index;
  // Bits of a dictionary index, or 0 for a plain page.
  int32_t index_width;
};

// Writes the bodies of version 1 data pages, their dictionaries and their bounds.
struct EncodePagesArgs {
  PageList pages;
  const PageSurvey* surveys;
  const PagePlan* plans;
  uint8_t* output;
  // Of each body.
  int64_t* sizes;
};
FERRO_LAUNCHER(encode_pages, EncodePagesArgs);
