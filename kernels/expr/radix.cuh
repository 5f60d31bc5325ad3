// Numbers in other bases: `bin` and `conv`.
#pragma once

#include "expr/primitive.cuh"
#include "expr/text/writer.cuh"

namespace FERRO_NAMESPACE {

FERRO_NOINLINE Bytes in_base(bool minus, uint64_t value, int base, TextHeap& heap) {
  int size = 1 + minus;
  for (uint64_t rest = value / base; rest != 0; rest /= base) ++size;
  uint8_t* text = heap.allocate(size);
  if (text == nullptr) return {};
  text[0] = '-';
  for (int at = size - 1; at >= minus; --at, value /= base) {
    const int digit = value % base;
    text[at] = digit < 10 ? '0' + digit : 'A' + digit - 10;
  }
  return {text, size};
}

// Reads digits up to the first other byte. The result is unsigned, unless `to` is negative.
FERRO_PRIMITIVE(ChangeBase, Bytes text, int64_t from, int64_t to, bool saturates, TextHeap& heap) {
  const uint8_t *at = text.data, *end = text.data + text.size;
  while (at < end && *at == ' ') ++at;
  const int64_t base = greater(to, -to);
  if (at == end || from < 2 || from > 36 || base < 2 || base > 36) return Result::null();
  const bool minus = *at == '-';
  uint64_t value = 0;
  for (at += minus; at < end; ++at) {
    const int c = text::ascii_lower(*at);
    const int digit = text::is_digit(c) ? c - '0' : c >= 'a' ? c - 'a' + 10 : from;
    if (digit >= from) break;
    const uint128_t next = uint128_t{value} * from + digit;
    if (next > UINT64_MAX && !saturates) return Result::failure();
    value = lesser<uint128_t>(next, UINT64_MAX);
  }
  const bool is_huge = value > INT64_MAX;
  if (to < 0) return in_base(minus || is_huge, is_huge ? -value : value, base, heap);
  return in_base(false, !minus ? value : is_huge ? UINT64_MAX : -value, base, heap);
}

FERRO_PRIMITIVE(InBinary, int64_t value, TextHeap& heap) { return in_base(false, value, 2, heap); }

}  // namespace FERRO_NAMESPACE
