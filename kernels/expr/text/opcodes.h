// The text functions of the interpreter. Comments give the operands. `tables`, `zone` and `zones`
// are constants that `code_point_table.cuh`, `expr/zone.cuh` and `zone_directory.cuh` describe.
#pragma once

#include "common/types.h"

enum class TextOpcode : uint8_t {
  // Measures and searches.
  OctetLength,  // text
  Length,       // text
  Ascii,        // text
  StartsWith,   // text, part
  EndsWith,     // text, part
  Contains,     // text, part
  Like,         // text, a pattern known to be well formed, escape character
  CheckedLike,  // text, any pattern, escape character
  Locate,       // start, part, text

  // These give a view into their first operand.
  Retype,          // text or binary
  Trim,            // text, and the characters to remove if not spaces
  TrimLeft,        //
  TrimRight,       //
  FitVarchar,      // text, length
  SubstringIndex,  // text, delimiter, count

  // These make new text.
  Concat,        // any number of parts
  ConcatWs,      // separator, and any number of parts, which may be null
  Upper,         // text, tables
  Lower,         //
  InitCap,       //
  PadLeft,       // text, length, filler
  PadRight,      //
  PadChar,       // text, length
  Repeat,        // text, times
  Reverse,       // text
  Replace,       // text, part, replacement
  Translate,     // text, from, to
  Chr,           // integer
  HexOfBytes,    // text or binary
  HexOfInteger,  // integer

  // Casts to string.
  FormatDecimal,    // integer or decimal, scale, whether never to use an exponent
  FormatFloat32,    // value
  FormatFloat64,    // value
  FormatDate,       // value
  FormatTimestamp,  // value, zone
  FormatYearMonth,  // interval, first field, last field
  FormatDayTime,    //

  // Casts from string.
  ParseBoolean,       // text
  ParseInteger,       // text, bits, whether to allow a fraction
  ParseDecimal,       // text, tables, precision, scale
  ParseFloat32,       // text
  ParseFloat64,       // text
  ParseDate,          // text
  ParseTimestamp,     // text, zones, the session's zone. The compiler adds the current time.
  ParseTimestampNtz,  // text, zones
};
