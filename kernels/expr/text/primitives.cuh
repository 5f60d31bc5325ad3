// The functions of text.
#pragma once

#include "expr/primitive.cuh"
#include "expr/text/edit.cuh"
#include "expr/text/letter_case.cuh"
#include "expr/text/lists.cuh"
#include "expr/text/words.cuh"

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

}  // namespace text

FERRO_PRIMITIVE(OctetLength, Bytes text) { return text.size; }

FERRO_PRIMITIVE(Length, Bytes text) { return text::count_chars(text); }

FERRO_PRIMITIVE(Ascii, Bytes text) { return text::first_code_point(text); }

FERRO_PRIMITIVE(IsValidUtf8, Bytes text) { return text::is_valid_utf8(text); }

FERRO_PRIMITIVE(StartsWith, Bytes text, Bytes part) { return text::matches_at(text, 0, part); }

FERRO_PRIMITIVE(EndsWith, Bytes text, Bytes part) {
  return text::matches_at(text, text.size - part.size, part);
}

FERRO_PRIMITIVE(Contains, Bytes text, Bytes part, Watch& watch) {
  return text::find(text, part, watch) >= 0;
}

FERRO_PRIMITIVE(Like, Bytes text, Bytes pattern, int32_t escape, Watch& watch) {
  return text::like(text, pattern, escape, watch);
}

FERRO_PRIMITIVE(CheckedLike, Bytes text, Bytes pattern, int32_t escape, Watch& watch) {
  if (!text::is_like_pattern(pattern, escape)) return Result::failure();
  return text::like(text, pattern, escape, watch);
}

FERRO_PRIMITIVE(Locate, int32_t start, Bytes part, Bytes text, Watch& watch) {
  return text::locate(start, part, text, watch);
}

FERRO_PRIMITIVE(FindInSet, Bytes word, Bytes list) { return text::find_in_set(word, list); }

FERRO_PRIMITIVE(Luhn, Bytes text, Bytes zeros) { return text::passes_luhn(text, zeros); }

FERRO_PRIMITIVE(Levenshtein, Bytes one, Bytes other, int32_t limit, TextHeap& heap, Watch& watch) {
  return text::levenshtein(one, other, limit, heap, watch);
}

FERRO_PRIMITIVE(Retype, Bytes value) { return value; }

FERRO_PRIMITIVE(TrimLeftSpaces, Bytes text) { return text::trim_left_spaces(text); }

FERRO_PRIMITIVE(TrimRightSpaces, Bytes text) { return text::trim_right_spaces(text); }

FERRO_PRIMITIVE(TrimSpaces, Bytes text) {
  return text::trim_right_spaces(text::trim_left_spaces(text));
}

FERRO_PRIMITIVE(TrimLeft, Bytes text, Bytes unwanted, Watch& watch) {
  return text::trim_left(text, unwanted, watch);
}

FERRO_PRIMITIVE(TrimRight, Bytes text, Bytes unwanted, Watch& watch) {
  return text::trim_right(text, unwanted, watch);
}

FERRO_PRIMITIVE(Trim, Bytes text, Bytes unwanted, Watch& watch) {
  return text::trim_right(text::trim_left(text, unwanted, watch), unwanted, watch);
}

FERRO_PRIMITIVE(FitVarchar, Bytes text, int32_t length) {
  return text::checked(text::fit_varchar(text, length));
}

FERRO_PRIMITIVE(SubstringIndex, Bytes text, Bytes delimiter, int32_t count, Watch& watch) {
  return text::checked(text::substring_index(text, delimiter, count, watch));
}

FERRO_PRIMITIVE(Concat, const Call& call, TextHeap& heap) {
  return text::checked(text::join(call, 0, {}, heap));
}

FERRO_PRIMITIVE(ConcatWs, Bytes separator, const Call& call, TextHeap& heap) {
  return call.is_null(0) ? Result::null() : text::checked(text::join(call, 1, separator, heap));
}

FERRO_PRIMITIVE(Upper, Bytes text, Bytes tables, TextHeap& heap) {
  return text::checked(text::upper(text, tables, text::Repair::Spark, heap));
}

FERRO_PRIMITIVE(JavaUpper, Bytes text, Bytes tables, TextHeap& heap) {
  return text::checked(text::upper(text, tables, text::Repair::Java, heap));
}

FERRO_PRIMITIVE(Lower, Bytes text, Bytes tables, TextHeap& heap) {
  return text::checked(text::lower(text, tables, false, heap));
}

FERRO_PRIMITIVE(InitCap, Bytes text, Bytes tables, TextHeap& heap) {
  return text::checked(text::lower(text, tables, true, heap));
}

FERRO_PRIMITIVE(PadLeft, Bytes text, int32_t length, Bytes filler, TextHeap& heap) {
  return text::checked(text::pad(text::Side::Left, text, length, filler, heap));
}

FERRO_PRIMITIVE(PadRight, Bytes text, int32_t length, Bytes filler, TextHeap& heap) {
  return text::checked(text::pad(text::Side::Right, text, length, filler, heap));
}

FERRO_PRIMITIVE(PadBytesLeft, Bytes value, int32_t size, Bytes filler, TextHeap& heap) {
  return text::checked(text::pad_bytes(text::Side::Left, value, size, filler, heap));
}

FERRO_PRIMITIVE(PadBytesRight, Bytes value, int32_t size, Bytes filler, TextHeap& heap) {
  return text::checked(text::pad_bytes(text::Side::Right, value, size, filler, heap));
}

FERRO_PRIMITIVE(PadChar, Bytes text, int32_t length, TextHeap& heap) {
  return text::checked(text::pad_char(text, length, heap));
}

FERRO_PRIMITIVE(Repeat, Bytes text, int32_t times, TextHeap& heap) {
  return text::checked(text::repeat(text, times, heap));
}

FERRO_PRIMITIVE(Reverse, Bytes text, TextHeap& heap) { return text::reverse(text, heap); }

FERRO_PRIMITIVE(Chr, int64_t code, TextHeap& heap) { return text::chr(code, heap); }

FERRO_PRIMITIVE(Soundex, Bytes text, TextHeap& heap) { return text::soundex(text, heap); }

FERRO_PRIMITIVE(Replace, Bytes text, Bytes part, Bytes replacement, TextHeap& heap, Watch& watch) {
  return text::checked(text::replace(text, part, replacement, heap, watch));
}

FERRO_PRIMITIVE(Translate, Bytes text, Bytes from, Bytes to, TextHeap& heap, Watch& watch) {
  return text::checked(text::translate(text, from, to, heap, watch));
}

FERRO_PRIMITIVE(HexOfBytes, Bytes value, TextHeap& heap) {
  return text::checked(text::hex_of_bytes(value, heap));
}

FERRO_PRIMITIVE(HexOfInteger, int64_t value, TextHeap& heap) {
  return text::hex_of_integer(value, heap);
}

FERRO_PRIMITIVE(MakeValidUtf8, Bytes text, TextHeap& heap) {
  return text::checked(text::repaired(text, text::Repair::Spark, heap));
}

FERRO_PRIMITIVE(ToJavaString, Bytes text, TextHeap& heap) {
  return text::checked(text::repaired(text, text::Repair::Java, heap));
}

FERRO_PRIMITIVE(SplitChars, Bytes text, int32_t limit, TextHeap& heap) {
  return text::checked(text::split_chars(text, limit, heap));
}

FERRO_PRIMITIVE(SplitAt, Bytes text, Bytes delimiter, TextHeap& heap, Watch& watch) {
  return text::checked(text::split_at(text, delimiter, heap, watch));
}

FERRO_PRIMITIVE(Overlay, Bytes whole, Bytes replacement, int64_t position, int64_t length,
                bool is_text, TextHeap& heap) {
  return text::checked(text::overlay(whole, replacement, position, length, is_text, heap));
}

FERRO_PRIMITIVE(Mask, text::JavaString valid, Bytes masks, Bytes tables, TextHeap& heap) {
  return text::checked(text::mask(valid, masks, tables, heap));
}

}  // namespace FERRO_NAMESPACE
