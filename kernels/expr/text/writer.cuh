// Producing strings whose size is not known beforehand.
#pragma once

#include "expr/call.cuh"
#include "expr/text_heap.cuh"
#include "parse/utf8.cuh"

namespace FERRO_NAMESPACE::text {

// What a function returns where Spark raises an error, as for a string too long for a Java array.
FERRO_INLINE Bytes failure() { return {nullptr, -1}; }
FERRO_INLINE bool is_failure(Bytes result) { return result.size < 0; }
FERRO_INLINE Result checked(Bytes result) {
  return is_failure(result) ? Result::failure() : result;
}

// Sets `to[i]` to `byte(i)` for each `i` below `size`. A GPU pays as much to store one byte as to
// store eight, so whole words are stored where they fit.
template <class Byte>
FERRO_INLINE void fill(uint8_t* to, int64_t size, Byte byte) {
  int64_t i = 0;
  if constexpr (kOnGpu) {
    for (; i < size && reinterpret_cast<uintptr_t>(to + i) % 8 != 0; ++i) to[i] = byte(i);
    for (; i + 8 <= size; i += 8) {
      uint64_t word = 0;
      for (int k = 0; k < 8; ++k) word |= uint64_t{static_cast<uint8_t>(byte(i + k))} << 8 * k;
      *reinterpret_cast<uint64_t*>(to + i) = word;
    }
  }
  for (; i < size; ++i) to[i] = byte(i);
}

FERRO_NOINLINE void copy_bytes(uint8_t* to, Bytes from) {
  if constexpr (kOnGpu) {
    fill(to, from.size, [&](int64_t i) { return from.data[i]; });
  } else if (from.size > 0) {
    memcpy(to, from.data, from.size);
  }
}

// Appends to a string, or only measures it if there is no memory yet.
class Writer {
 public:
  FERRO_INLINE explicit Writer(uint8_t* start) : start_(start) {}

  FERRO_INLINE int64_t size() const { return size_; }

  FERRO_INLINE void put(uint8_t byte) {
    if (start_ != nullptr) start_[size_] = byte;
    ++size_;
  }

  FERRO_INLINE void put_bytes(Bytes bytes, int64_t times = 1) {
    if (start_ != nullptr && bytes.size > 0) {
      for (int64_t i = 0; i < times; ++i) copy_bytes(start_ + size_ + i * bytes.size, bytes);
    }
    size_ += bytes.size * times;
  }

  FERRO_INLINE void put_word(const char* word) {
    for (; *word != 0; ++word) put(*word);
  }

  FERRO_INLINE void put_code_point(int32_t code_point) {
    if (code_point < 0x80) return put(code_point);
    int following = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    put(0xff80 >> following | code_point >> 6 * following);
    while (following-- > 0) put(0x80 | (code_point >> 6 * following & 0x3f));
  }

  // The lowest `width` digits of `value`, with a decimal point before the last `scale` if any.
  FERRO_NOINLINE void put_digits(uint128_t value, int width, int scale = 0) {
    size_ += width + (scale > 0);
    if (start_ == nullptr) return;
    // Dividing 128 bits is slow, so it is done once. Values have at most 38 digits.
    constexpr uint64_t kNineteenDigits = 10'000'000'000'000'000'000u;
    const uint64_t high = value < kNineteenDigits ? 0 : value / kNineteenDigits;
    uint64_t part = value - uint128_t{high} * kNineteenDigits;
    uint8_t* to = start_ + size_;
    for (int i = 1; i <= width; ++i) {
      *--to = '0' + part % 10;
      part = i == 19 ? high : part / 10;
      if (i == scale) *--to = '.';
    }
  }

 private:
  uint8_t* start_;
  int64_t size_ = 0;
};

// Calls `write(Writer&)` twice: to measure a string, and then to fill it.
template <class Write>
FERRO_INLINE Bytes build(TextHeap& heap, Write write) {
  for (uint8_t* start = nullptr;;) {
    Writer out(start);
    write(out);
    if (start != nullptr || out.size() == 0) return {start, out.size()};
    if (out.size() > INT32_MAX) return failure();
    start = heap.allocate(out.size());
    if (start == nullptr) return {};
  }
}

}  // namespace FERRO_NAMESPACE::text
