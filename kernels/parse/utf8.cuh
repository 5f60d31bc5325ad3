// Walking over strings. Their bytes need not be valid UTF-8, and Spark treats bad ones in three
// ways: `char_end` for what `UTF8String` does itself, and the two kinds of `Repair`.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE::text {

constexpr int32_t kReplacementCharacter = 0xfffd;

FERRO_INLINE Bytes slice(Bytes text, int64_t begin, int64_t end) {
  return {text.data + begin, end - begin};
}

// The length that a character's first byte announces. A byte that cannot be first stands alone.
FERRO_INLINE int announced_length(uint8_t first) {
  if (first < 0xc2 || first > 0xf4) return 1;
  return first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
}

// Where the character at `at` ends, going by its first byte alone.
FERRO_INLINE int64_t char_end(Bytes text, int64_t at) {
  return lesser(at + announced_length(text.data[at]), text.size);
}

FERRO_INLINE int64_t count_chars(Bytes text) {
  int64_t count = 0;
  for (int64_t at = 0; at < text.size; at = char_end(text, at)) ++count;
  return count;
}

FERRO_INLINE Bytes first_chars(Bytes text, int64_t count) {
  int64_t at = 0;
  for (; at < text.size && count > 0; --count) at = char_end(text, at);
  return slice(text, 0, at);
}

// Both turn the longest start of a valid sequence into one replacement character. They differ on an
// encoded surrogate, which is one bad character to Java's decoder and three to Spark's `makeValid`.
enum class Repair { Java, Spark };

// A code point, and the bytes that it took.
struct Decoded {
  int32_t code_point;
  int32_t length;
};

FERRO_NOINLINE Decoded decode_beyond_ascii(Bytes rest, Repair repair) {
  const uint8_t first = rest.data[0];
  const int length = announced_length(first);
  if (length == 1) return {kReplacementCharacter, 1};
  uint8_t lowest = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  uint8_t highest = first == 0xf4 ? 0x8f : first == 0xed && repair == Repair::Spark ? 0x9f : 0xbf;
  int32_t code_point = first & (0x7f >> length);
  for (int i = 1; i < length; ++i, lowest = 0x80, highest = 0xbf) {
    if (i == rest.size || rest.data[i] < lowest || rest.data[i] > highest) {
      return {kReplacementCharacter, i};
    }
    code_point = code_point << 6 | (rest.data[i] & 0x3f);
  }
  const bool surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
  return {surrogate ? kReplacementCharacter : code_point, length};
}

// Returns the code point at `at`, which is before the end, and steps over it.
FERRO_INLINE int32_t next_code_point(Bytes text, int64_t& at, Repair repair = Repair::Java) {
  if (text.data[at] < 0x80) return text.data[at++];
  const Decoded decoded = decode_beyond_ascii(slice(text, at, text.size), repair);
  at += decoded.length;
  return decoded.code_point;
}

FERRO_INLINE bool is_ascii(Bytes text) {
  uint8_t bits = 0;
  for (int64_t i = 0; i < text.size; ++i) bits |= text.data[i];
  return bits < 0x80;
}

FERRO_NOINLINE bool is_valid_utf8(Bytes text) {
  for (int64_t at = 0; at < text.size;) {
    const uint8_t* const here = text.data + at;
    if (reinterpret_cast<size_t>(here) % 8 == 0 && at + 8 <= text.size &&
        (*reinterpret_cast<const uint64_t*>(here) & 0x8080808080808080) == 0) {
      at += 8;
    } else if (next_code_point(text, at, Repair::Spark) == kReplacementCharacter) {
      // Whatever is bad and starts with this byte is shorter than the character itself.
      if (*here != 0xef || text.data + at != here + 3) return false;
    }
  }
  return true;
}

FERRO_INLINE bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }
FERRO_INLINE int32_t ascii_lower(int32_t c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }
FERRO_INLINE int32_t ascii_upper(int32_t c) { return c >= 'a' && c <= 'z' ? c - 32 : c; }

// The value of an ASCII digit or letter in a base of up to 36, or -1.
FERRO_INLINE int digit_value(int32_t c, int base) {
  const int32_t letter = ascii_lower(c);
  const int value = is_digit(c) ? c - '0' : letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : -1;
  return value < base ? value : -1;
}

}  // namespace FERRO_NAMESPACE::text
