// Where the interpreter calls the text functions.
#pragma once

#include "expr/call.cuh"
#include "expr/text/edit.cuh"
#include "expr/text/format.cuh"
#include "expr/text/letter_case.cuh"
#include "expr/text/opcodes.h"
#include "expr/text/parse_float.cuh"
#include "expr/text/parse_number.cuh"
#include "expr/text/parse_time.cuh"

namespace FERRO_NAMESPACE {
namespace text {

// Joins the operands from `first` on, leaving out nulls.
FERRO_NOINLINE Bytes join(const Call& call, int first, Bytes separator, TextHeap& heap) {
  return build(heap, [&](Writer& out) {
    bool any = false;
    for (int i = first; i < call.count; ++i) {
      if (call.is_null(i)) continue;
      if (any) out.put_bytes(separator);
      out.put_bytes(call[i].bytes);
      any = true;
    }
  });
}

FERRO_INLINE Bytes trim(TextOpcode opcode, const Call& call) {
  Bytes text = call[0].bytes;
  if (opcode != TextOpcode::TrimRight) {
    text = call.count == 1 ? trim_left_spaces(text) : trim_left(text, call[1].bytes);
  }
  if (opcode == TextOpcode::TrimLeft) return text;
  return call.count == 1 ? trim_right_spaces(text) : trim_right(text, call[1].bytes);
}

FERRO_INLINE Result call_search(TextOpcode opcode, const Call& call) {
  const Bytes text = call[0].bytes;
  switch (opcode) {
    case TextOpcode::OctetLength:
      return text.size;
    case TextOpcode::Length:
      return count_chars(text);
    case TextOpcode::Ascii:
      return first_code_point(text);
    case TextOpcode::StartsWith:
      return matches_at(text, 0, call[1].bytes);
    case TextOpcode::EndsWith:
      return matches_at(text, text.size - call[1].bytes.size, call[1].bytes);
    case TextOpcode::Contains:
      return find(text, call[1].bytes) >= 0;
    case TextOpcode::CheckedLike:
      if (!is_like_pattern(call[1].bytes, call[2].int32())) return Result::failure();
      [[fallthrough]];
    case TextOpcode::Like:
      return like(text, call[1].bytes, call[2].int32());
    default:
      return locate(call[0].int32(), call[1].bytes, call[2].bytes);
  }
}

FERRO_INLINE Bytes call_edit(TextOpcode opcode, const Call& call, TextHeap& heap) {
  const Bytes text = call[0].bytes;
  switch (opcode) {
    case TextOpcode::Retype:
      return text;
    case TextOpcode::Trim:
    case TextOpcode::TrimLeft:
    case TextOpcode::TrimRight:
      return trim(opcode, call);
    case TextOpcode::FitVarchar:
      return fit_varchar(text, call[1].int32());
    case TextOpcode::SubstringIndex:
      return substring_index(text, call[1].bytes, call[2].int32());
    case TextOpcode::Concat:
      return join(call, 0, {}, heap);
    case TextOpcode::ConcatWs:
      return join(call, 1, text, heap);
    case TextOpcode::Upper:
    case TextOpcode::JavaUpper:
      return upper(text, call[1].bytes, opcode == TextOpcode::Upper ? Repair::Spark : Repair::Java,
                   heap);
    case TextOpcode::Lower:
    case TextOpcode::InitCap:
      return lower(text, call[1].bytes, opcode == TextOpcode::InitCap, heap);
    case TextOpcode::PadLeft:
      return pad(Side::Left, text, call[1].int32(), call[2].bytes, heap);
    case TextOpcode::PadRight:
      return pad(Side::Right, text, call[1].int32(), call[2].bytes, heap);
    case TextOpcode::PadChar:
      return pad_char(text, call[1].int32(), heap);
    case TextOpcode::Repeat:
      return repeat(text, call[1].int32(), heap);
    case TextOpcode::Reverse:
      return reverse(text, heap);
    case TextOpcode::Replace:
      return replace(text, call[1].bytes, call[2].bytes, heap);
    case TextOpcode::Translate:
      return translate(text, call[1].bytes, call[2].bytes, heap);
    case TextOpcode::Chr:
      return chr(call[0].int64(), heap);
    case TextOpcode::HexOfBytes:
      return hex_of_bytes(text, heap);
    default:
      return hex_of_integer(call[0].int64(), heap);
  }
}

FERRO_INLINE Bytes call_format(TextOpcode opcode, const Call& call, TextHeap& heap) {
  const Value& value = call[0];
  switch (opcode) {
    case TextOpcode::FormatDecimal:
      return format_decimal(value.integer, call[1].int32(), call[2].int32(), heap);
    case TextOpcode::FormatFloat32:
      return format_float(static_cast<float>(value.real), heap);
    case TextOpcode::FormatFloat64:
      return format_float(value.real, heap);
    case TextOpcode::FormatDate:
      return format_date(value.int32(), heap);
    case TextOpcode::FormatTimestamp:
      return format_timestamp(value.int64(), Zone(call[1].bytes), heap);
    case TextOpcode::FormatYearMonth:
      return format_year_month(value.int64(), call[1].int32(), call[2].int32(), heap);
    default:
      return format_day_time(value.int64(), call[1].int32(), call[2].int32(), heap);
  }
}

// Calls `parse(T&)`, which says whether it succeeded.
template <class T, class Parse>
FERRO_INLINE Result parsed(Parse parse) {
  T value{};
  return parse(value) ? Result(value) : Result::failure();
}

FERRO_INLINE Result call_parse(TextOpcode opcode, const Call& call) {
  const Bytes text = call[0].bytes;
  switch (opcode) {
    case TextOpcode::ParseBoolean:
      return parsed<bool>([&](bool& to) { return parse_boolean(text, to); });
    case TextOpcode::ParseInteger:
      return parsed<int64_t>(
          [&](int64_t& to) { return parse_integer(text, call[1].int32(), call[2].int32(), to); });
    case TextOpcode::ParseDecimal:
      return parsed<int128_t>([&](int128_t& to) {
        return parse_decimal(text, call[1].bytes, call[2].int32(), call[3].int32(), to);
      });
    case TextOpcode::ParseFloat32:
      return parsed<float>([&](float& to) { return parse_float(text, to); });
    case TextOpcode::ParseFloat64:
      return parsed<double>([&](double& to) { return parse_float(text, to); });
    case TextOpcode::ParseDate:
      return parsed<int32_t>([&](int32_t& to) { return parse_date(text, to); });
    case TextOpcode::ParseTimestamp:
      return parsed<int64_t>([&](int64_t& to) {
        return parse_timestamp(text, call[1].bytes, Zone(call[2].bytes), call[3].int64(), to);
      });
    default:
      return parsed<int64_t>(
          [&](int64_t& to) { return parse_timestamp_ntz(text, call[1].bytes, to); });
  }
}

}  // namespace text

FERRO_NOINLINE Result call_text(TextOpcode opcode, const Call& call, TextHeap& heap) {
  if (opcode < TextOpcode::Retype) return text::call_search(opcode, call);
  if (opcode >= TextOpcode::ParseBoolean) return text::call_parse(opcode, call);
  if (opcode >= TextOpcode::FormatDecimal) return text::call_format(opcode, call, heap);
  if (opcode == TextOpcode::ConcatWs && call.is_null(0)) return Result::null();
  return text::checked(text::call_edit(opcode, call, heap));
}

}  // namespace FERRO_NAMESPACE
