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
  JavaUpper,     //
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

  // From here on, `extended.cuh` runs them. `valid` is text that `ToJavaString` has repaired, and
  // `zeros` a table of the zeros of all scripts.
  IsValidUtf8,    // text
  MakeValidUtf8,  // text
  ToJavaString,   // text
  SplitChars,     // text, limit
  SplitAt,        // text, a valid delimiter
  Overlay,        // text or binary, replacement, position, length, whether it is text
  PadBytesLeft,   // binary, size, filler
  PadBytesRight,  //
  FindInSet,      // word, list
  Levenshtein,    // text, text, limit
  Soundex,        // text
  Luhn,           // text, zeros
  Mask,           // valid, a table of the masks, tables

  // Digests and encodings.
  Md5,        // binary
  Sha1,       // binary
  Sha2,       // binary, bits
  Crc32,      // binary
  Base64,     // binary, whether to break lines
  Unbase64,   // text, whether to be strict
  Unhex,      // text
  UrlEncode,  // valid
  UrlDecode,  // valid, zeros
  ParseUrl,   // valid, UrlPart, whether a malformed one fails
  Encode,     // valid, Charset
  Decode,     // binary, Charset

  // Regular expressions. Each starts with text, a `regex::Pattern`, and how many groups that saves.
  RegexFind,        //
  RegexPosition,    //
  RegexExtract,     // These two give the saved group if there is one, and else the whole match.
  RegexExtractAll,  //
  RegexSplit,       // then a limit
  RegexReplace,     // then a replacement, and the position to start at

  // JSON.
  JsonGet,  // text, a `json::Path`, and for an empty one the table of the units in Java's names
  JsonArrayLength,  // text
  JsonObjectKeys,   // text
};
