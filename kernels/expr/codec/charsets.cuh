// Text to and from the bytes of a charset. What the charset cannot hold or read fails.
#pragma once

#include "expr/text/java_string.cuh"

namespace FERRO_NAMESPACE::codec {

// As `CodecFunctions.scala` lists them. `Utf16` starts with a byte order mark.
enum class Charset : int32_t { Utf8, Ascii, Latin1, Utf16, Utf16Big, Utf16Little };

constexpr int32_t kByteOrderMark = 0xfeff, kReversedByteOrderMark = 0xfffe;

FERRO_INLINE int32_t highest_unit(Charset charset) {
  return charset == Charset::Ascii ? 0x7f : charset == Charset::Latin1 ? 0xff : 0xffff;
}

FERRO_NOINLINE Bytes encode(Bytes valid, Charset charset, TextHeap& heap) {
  if (charset == Charset::Utf8 || valid.size == 0) return valid;
  const text::JavaString source(valid);
  bool is_bad = false;
  const Bytes bytes = text::build(heap, [&](text::Writer& out) {
    const auto put = [&](int32_t unit) {
      is_bad |= unit > highest_unit(charset);
      if (charset == Charset::Utf16 || charset == Charset::Utf16Big) out.put(unit >> 8);
      out.put(unit);
      if (charset == Charset::Utf16Little) out.put(unit >> 8);
    };
    if (charset == Charset::Utf16) put(kByteOrderMark);
    for (int32_t at = 0; at < source.size; at = source.after_unit(at)) put(source.unit_at(at));
  });
  return is_bad ? text::failure() : bytes;
}

FERRO_NOINLINE Bytes decode(Bytes bytes, Charset charset, TextHeap& heap) {
  if (charset == Charset::Utf8) return text::is_valid_utf8(bytes) ? bytes : text::failure();
  const int width = charset >= Charset::Utf16 ? 2 : 1;
  if (bytes.size % width != 0) return text::failure();
  bool is_little = charset == Charset::Utf16Little;
  const auto unit_at = [&](int64_t at) -> int32_t {
    if (at >= bytes.size) return 0;
    return width == 1 ? bytes.data[at]
                      : bytes.data[at + is_little] << 8 | bytes.data[at + !is_little];
  };
  int64_t start = 0;
  if (charset == Charset::Utf16) {
    is_little = unit_at(0) == kReversedByteOrderMark;
    if (unit_at(0) == kByteOrderMark) start = 2;
  }
  bool is_bad = false;
  const Bytes result = text::build(heap, [&](text::Writer& out) {
    for (int64_t at = start; at < bytes.size; at += width) {
      const int32_t unit = unit_at(at);
      if (text::is_surrogate(unit)) {
        const int32_t low = unit_at(at += width);
        is_bad |= text::is_low_surrogate(unit) || !text::is_low_surrogate(low);
        out.put_code_point(text::join_surrogates(unit, low));
      } else {
        is_bad |= unit > highest_unit(charset);
        out.put_code_point(unit);
      }
    }
  });
  return is_bad ? text::failure() : result;
}

}  // namespace FERRO_NAMESPACE::codec
