// Bytes as digits: Base64, hexadecimal, and the escapes of URLs.
#pragma once

#include "expr/text/edit.cuh"
#include "expr/text/java_string.cuh"
#include "parse/code_point_table.cuh"

namespace FERRO_NAMESPACE::codec {

using text::Writer;

FERRO_INLINE uint8_t base64_digit(int value) {
  if (value < 52) return value < 26 ? 'A' + value : 'a' + value - 26;
  return value < 62 ? '0' + value - 52 : value == 62 ? '+' : '/';
}

// Or -1.
FERRO_INLINE int base64_value(int32_t c) {
  if (c >= 'A' && c <= 'Z') return c - 'A';
  if (c >= 'a' && c <= 'z') return c - 'a' + 26;
  return text::is_digit(c) ? c - '0' + 52 : c == '+' ? 62 : c == '/' ? 63 : -1;
}

FERRO_NOINLINE Bytes base64(Bytes bytes, bool in_lines, TextHeap& heap) {
  constexpr int kBytesPerLine = 57;
  return text::build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < bytes.size; at += 3) {
      if (in_lines && at > 0 && at % kBytesPerLine == 0) out.put_word("\r\n");
      uint32_t bits = 0;
      for (int i = 0; i < 3; ++i) bits = bits << 8 | (at + i < bytes.size ? bytes.data[at + i] : 0);
      for (int i = 0; i < 4; ++i) {
        out.put(at + i <= bytes.size ? base64_digit(bits >> (18 - 6 * i) & 63) : '=');
      }
    }
  });
}

FERRO_INLINE bool is_java_whitespace(int32_t c) {
  return (c >= 9 && c <= 13) || (c >= 28 && c <= 32) || c == 0x1680 || c == 0x2028 || c == 0x2029 ||
         (c >= 0x2000 && c <= 0x200a && c != 0x2007) || c == 0x205f || c == 0x3000;
}

// Java's MIME decoder passes over all that is no digit. If `strict`, that may only be white space
// before the padding.
FERRO_NOINLINE bool is_base64(Bytes text, bool strict) {
  int64_t digits = 0, at = 0;
  while (at < text.size && text.data[at] != '=') {
    const int32_t c = text::next_code_point(text, at);
    digits += base64_value(c) >= 0;
    if (strict && base64_value(c) < 0 && !is_java_whitespace(c)) return false;
  }
  if (at == text.size) return digits % 4 != 1;
  if (digits % 4 < 2) return false;
  for (; digits % 4 != 0; ++digits, ++at) {
    if (at == text.size || text.data[at] != '=') return false;
  }
  while (!strict && at < text.size && base64_value(text.data[at]) < 0) ++at;
  return at == text.size;
}

FERRO_NOINLINE Bytes unbase64(Bytes text, bool strict, TextHeap& heap) {
  if (!is_base64(text, strict)) return text::failure();
  return text::build(heap, [&](Writer& out) {
    uint32_t bits = 0, count = 0;
    for (int64_t at = 0; at < text.size; ++at) {
      const int value = base64_value(text.data[at]);
      if (value < 0) continue;
      bits = bits << 6 | value;
      count += 6;
      if (count >= 8) out.put(bits >> (count -= 8));
    }
  });
}

// An odd number of digits gets a zero in front.
FERRO_NOINLINE Bytes unhex(Bytes text, TextHeap& heap) {
  const auto digit = [&](int64_t at) { return at < 0 ? 0 : text::digit_value(text.data[at], 16); };
  for (int64_t at = 0; at < text.size; ++at) {
    if (digit(at) < 0) return text::failure();
  }
  return text::build(heap, [&](Writer& out) {
    for (int64_t at = -(text.size % 2); at < text.size; at += 2) {
      out.put(digit(at) << 4 | digit(at + 1));
    }
  });
}

// The value of a decimal digit of any script, or -1. `zeros` is the table of their zeros.
FERRO_INLINE int unicode_digit(int32_t c, Bytes zeros) {
  if (c < 0x80) return text::digit_value(c, 10);
  const int32_t value = c - *text::CodePointTables(zeros).take<1>().floor_row(c);
  return value < 10 ? value : -1;
}

FERRO_NOINLINE Bytes url_encode(Bytes valid, TextHeap& heap) {
  return text::build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < valid.size; ++at) {
      const uint8_t c = valid.data[at];
      if (text::digit_value(c, 36) >= 0 || c == '-' || c == '_' || c == '.' || c == '*') {
        out.put(c);
      } else if (c == ' ') {
        out.put('+');
      } else {
        out.put('%');
        out.put(text::hex_digit(c >> 4));
        out.put(text::hex_digit(c & 15));
      }
    }
  });
}

// Takes the two characters after a percent sign as `Integer.parseInt` does, with its signs and its
// digits of other scripts. Gives -1 if they make no byte.
FERRO_NOINLINE int take_escaped_byte(Bytes valid, int64_t& at, Bytes zeros) {
  constexpr int32_t kFullWidthShift = 0xff21 - 'A';
  const auto take = [&] { return at < valid.size ? text::next_code_point(valid, at) : 0; };
  const auto digit = [&](int32_t c) {
    const int letter = text::digit_value(c > kFullWidthShift ? c - kFullWidthShift : c, 16);
    return letter >= 0 ? letter : unicode_digit(c, zeros);
  };
  const int32_t first = take(), low = digit(take());
  if (first == '+' || (first == '-' && low == 0)) return low;
  const int high = digit(first);
  return high < 0 || low < 0 ? -1 : high << 4 | low;
}

FERRO_NOINLINE Bytes url_decode(Bytes valid, Bytes zeros, TextHeap& heap) {
  bool is_bad = false;
  const Bytes bytes = text::build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < valid.size && !is_bad;) {
      const uint8_t c = valid.data[at++];
      const int byte = c == '%' ? take_escaped_byte(valid, at, zeros) : c == '+' ? ' ' : c;
      is_bad = byte < 0;
      out.put(byte);
    }
  });
  return is_bad ? text::failure() : text::repaired(bytes, text::Repair::Java, heap);
}

}  // namespace FERRO_NAMESPACE::codec
