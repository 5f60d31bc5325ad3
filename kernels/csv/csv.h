// The CSV scan. Its kernels work on *text*: whole lines of a file, the last of which has its end.
#pragma once

#include "common/types.h"

// Any CR or LF if `last` is 0. Otherwise `last`, after `first` unless that is 0.
struct LineEnd {
  uint8_t first;
  uint8_t last;
};

// One thread looks for lines in this many bytes.
constexpr int32_t kTileBytes = 64;

// For each tile of the text, sets a bit for each byte that starts a line, and counts them. Most
// empty lines are left out. `counts` has one more entry, which becomes 0.
struct MarkLines {
  Bytes text;
  LineEnd line_end;
  uint64_t* marks;
  int64_t* counts;
};
FERRO_LAUNCHER(mark_lines, MarkLines);

// Writes where each line starts. `before` has the number of lines before each tile.
struct ListLines {
  const uint64_t* marks;
  const int64_t* before;
  int64_t tiles;
  int32_t* starts;
};
FERRO_LAUNCHER(list_lines, ListLines);

// What becomes of a line with too few or too many fields, or with a value that is not of its type.
enum class OnMalformed : uint8_t { Keep, Drop, Fail };

// A character that is not in use is 0. `CsvFormat` in `native/plan` describes the members.
struct Dialect {
  Bytes null_value;
  Bytes empty_value;
  Bytes nan;
  Bytes positive_infinity;
  Bytes negative_infinity;
  Bytes utc_names;
  int32_t fields;  // -1 if any number will do.
  int32_t max_fields;
  int32_t max_line_bytes;
  LineEnd line_end;
  uint8_t separator;
  uint8_t quote;
  uint8_t escape;
  uint8_t comment;
  bool is_multi_line;
  bool trims_leading;
  bool trims_trailing;
  bool empty_is_null;
  OnMalformed on_malformed;
};

enum class FieldType : uint8_t {
  Text,
  Binary,
  Boolean,
  Integer,
  Float,
  Decimal,
  Date,
  Timestamp,
  TimestampNtz,
  BySpark,
};

// `TimeFormat` in `native/plan` describes the members.
struct TimeSyntax {
  Bytes pattern;
  Bytes zone;
  bool has_pattern;
  bool tries_cast;
  bool may_raise;
};

// A field that the query wants, and the nullable column for it.
struct WantedField {
  TimeSyntax time;
  ColumnOut out;
  int32_t index;
  FieldType kind;
  uint8_t precision;
  uint8_t scale;
};

// Both start as zero.
struct Tally {
  int32_t dropped;
  int32_t odd;
};

// Gives each line a row of every column. A line is kept, dropped, or *odd*: left to Spark's parser.
// Only the row of a line that is kept has values. Strings are views into the text, from which such
// a line loses its escapes, or into the dialect's `empty_value`.
struct ParseLines {
  Dialect dialect;
  uint8_t* text;
  const int32_t* starts;
  int32_t count;
  // By ascending index.
  const WantedField* wanted;
  int32_t wanted_count;
  // Gets each malformed line, unless its `values` is null.
  ColumnOut corrupt_record;
  uint8_t* is_kept;
  uint8_t* is_odd;
  Tally* tally;
};
FERRO_LAUNCHER(parse_lines, ParseLines);

// For each of `lines`, writes a view of it, and its number plus `first_rank`.
struct ViewLines {
  const uint8_t* text;
  const int32_t* starts;
  LineEnd line_end;
  const int32_t* lines;
  int32_t count;
  int64_t first_rank;
  Bytes* views;
  int64_t* ranks;
};
FERRO_LAUNCHER(view_lines, ViewLines);

// Copies each row of `from` over the row of `to` that `lines` names.
struct PlaceRows {
  TableView from;
  const ColumnOut* to;
  const int32_t* lines;
  int32_t count;
};
FERRO_LAUNCHER(place_rows, PlaceRows);
