// Where the interpreter calls the text functions from `kFirstExtendedText` on. They are large or
// rare, and nothing else needs them.
#pragma once

#include "expr/codec/dispatch.cuh"
#include "expr/json/dispatch.cuh"
#include "expr/regex/dispatch.cuh"
#include "expr/substring.cuh"
#include "expr/text/words.cuh"

namespace FERRO_NAMESPACE {
namespace text {

// A negative length stands for that of the replacement. Positions wrap around, as Java's do.
FERRO_NOINLINE Bytes overlay(const Call& call, TextHeap& heap) {
  const Bytes whole = call[0].bytes, replacement = call[1].bytes;
  const bool is_text = call[4].int32();
  const auto part = [&](int32_t position, int32_t length) {
    return is_text ? substring_of_text(whole, position, length)
                   : substring_of_bytes(whole, position, length);
  };
  int64_t length = call[3].int64();
  if (length < 0) length = is_text ? count_chars(replacement) : replacement.size;
  const Bytes before = part(1, call[2].int64() - 1);
  const Bytes after = part(call[2].int64() + length, INT32_MAX);
  return build(heap, [&](Writer& out) {
    out.put_bytes(before);
    out.put_bytes(replacement);
    out.put_bytes(after);
  });
}

FERRO_NOINLINE Bytes pad_bytes(Side side, Bytes bytes, int64_t size, Bytes filler, TextHeap& heap) {
  const int64_t missing = size - bytes.size;
  if (missing <= 0 || filler.size == 0) return substring_of_bytes(bytes, 1, size);
  return build(heap, [&](Writer& out) {
    if (side == Side::Right) out.put_bytes(bytes);
    out.put_bytes(filler, missing / filler.size);
    out.put_bytes(slice(filler, 0, missing % filler.size));
    if (side == Side::Left) out.put_bytes(bytes);
  });
}

FERRO_NOINLINE Result call_rare(TextOpcode opcode, const Call& call, TextHeap& heap) {
  const Bytes text = call[0].bytes;
  switch (opcode) {
    case TextOpcode::IsValidUtf8:
      return is_valid_utf8(text);
    case TextOpcode::MakeValidUtf8:
      return checked(repaired(text, Repair::Spark, heap));
    case TextOpcode::ToJavaString:
      return checked(repaired(text, Repair::Java, heap));
    case TextOpcode::SplitChars:
      return checked(split_chars(text, call[1].int32(), heap));
    case TextOpcode::SplitAt:
      return checked(split_at(text, call[1].bytes, heap));
    case TextOpcode::Overlay:
      return checked(overlay(call, heap));
    case TextOpcode::PadBytesLeft:
      return checked(pad_bytes(Side::Left, text, call[1].int32(), call[2].bytes, heap));
    case TextOpcode::PadBytesRight:
      return checked(pad_bytes(Side::Right, text, call[1].int32(), call[2].bytes, heap));
    case TextOpcode::FindInSet:
      return find_in_set(text, call[1].bytes);
    case TextOpcode::Levenshtein:
      return levenshtein(text, call[1].bytes, call[2].int32(), heap);
    case TextOpcode::Soundex:
      return soundex(text, heap);
    case TextOpcode::Luhn:
      return passes_luhn(text, call[1].bytes);
    default:
      return checked(mask(JavaString(text), call[1].bytes, call[2].bytes, heap));
  }
}

}  // namespace text

constexpr TextOpcode kFirstExtendedText = TextOpcode::IsValidUtf8;

FERRO_INLINE Result call_extended_text(TextOpcode opcode, const Call& call, TextHeap& heap) {
  if (opcode >= TextOpcode::JsonGet) return call_json(opcode, call, heap);
  if (opcode >= TextOpcode::RegexFind) return call_regex(opcode, call, heap);
  if (opcode >= TextOpcode::Md5) return call_codec(opcode, call, heap);
  return text::call_rare(opcode, call, heap);
}

}  // namespace FERRO_NAMESPACE
