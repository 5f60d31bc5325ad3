// Values on their way to or from another process.
#pragma once

#include "common/types.h"

// Copies `rows` values of up to 8 bytes, and their validity if `to` has any. A null's value becomes
// 0, and validity and booleans become 0 or 1. Sets `*has_nulls`, unless that is null, if a row is.
struct CopyCleanArgs {
  ColumnView from;
  ColumnOut to;
  int64_t rows;
  bool is_boolean;
  uint8_t* has_nulls;
};
FERRO_LAUNCHER(copy_clean, CopyCleanArgs);
