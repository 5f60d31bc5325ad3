// Sorting rows by their keys, and by small integer ids.
#pragma once

#include "common/types.h"

struct Direction {
  bool descending;
  bool nulls_first;
};

// What a key's values that are not null have in common. A value's *code* is a 64-bit number that
// never falls as the value rises: for text, seven bytes after the shared ones, and then a size.
struct KeyExtent {
  // The codes of numbers. They start as the greatest and the least number.
  int64_t least;
  int64_t most;
  // The bytes that all text starts with, and the size of the longest. They start likewise.
  int64_t shared_bytes;
  int64_t most_bytes;
};

struct MeasureKeysArgs {
  TableView keys;
  int32_t rows;
  KeyExtent* extents;
};
FERRO_LAUNCHER(measure_keys, MeasureKeysArgs);

// Some bits of a row's word: whether a key is null, or else its code's distance from `least`.
struct KeyField {
  int32_t column;
  Direction direction;
  bool is_null_flag;
  int64_t shared_bytes;
  int64_t least;
  int64_t most;
  int32_t bits;
  // The low bits for which the word has no room.
  int32_t dropped_bits;
};

// Up to 64 bits for each row, which never fall from one row to the next once they are sorted.
struct KeyWord {
  TableView keys;
  const KeyField* fields;
  int32_t count;
  int32_t bits;
};

// A stable radix sort of the rows in `order`.
struct SortByWordArgs {
  KeyWord word;
  int32_t rows;
  int32_t* order;
  int32_t* spare_order;
  uint64_t* words;  // two for each row
  Scratch scratch;
};
FERRO_LAUNCHER(sort_by_word, SortByWordArgs);

// What is moved in a merge sort: a row, and enough of its keys to settle most comparisons.
struct alignas(16) SortItem {
  uint64_t prefix;
  int32_t row;
};

// Writes the rows in the order of the prefix's keys. Equal rows keep theirs.
struct SortRowsArgs {
  KeyWord prefix;
  const Direction* directions;
  int32_t rows;
  SortItem* items;
  int32_t* order;
  Scratch scratch;
};
FERRO_LAUNCHER(sort_rows, SortRowsArgs);

// Flags the rows that do not sort after the first of `bound`.
struct MarkUpToArgs {
  TableView keys;
  TableView bound;
  const Direction* directions;
  int32_t rows;
  uint8_t* flags;
};
FERRO_LAUNCHER(mark_up_to, MarkUpToArgs);

// Writes the rows in the order of their ids, which are below `id_count`, and `id_count + 1` offsets
// that say where each id's rows start. Rows of one id keep their order.
struct SortByIdArgs {
  const int32_t* ids;
  int32_t rows;
  int32_t id_count;
  int32_t* order;
  int32_t* offsets;
  int32_t* spare;  // two values for each row
  Scratch scratch;
};
FERRO_LAUNCHER(sort_by_id, SortByIdArgs);
