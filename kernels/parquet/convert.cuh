// From the values in a file to those of a column, as Spark converts them.
#pragma once

#include <type_traits>

#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {

FERRO_INLINE int128_t ten_to_the(int exponent) {
  int128_t power = 1;
  for (int i = 0; i < exponent; ++i) power *= 10;
  return power;
}

// Makes numbers that are stored as `T`, and remembers whether this lane's were all in bounds.
template <class T>
class Converter {
 public:
  FERRO_INLINE explicit Converter(const Conversion& conversion)
      : min_(conversion.min),
        max_(conversion.max),
        factor_(conversion.factor * ten_to_the(conversion.scale_up)),
        decimal_limit_(ten_to_the(conversion.digits)),
        source_(conversion.source) {}

  FERRO_INLINE bool in_bounds() const { return in_bounds_; }

  FERRO_INLINE T from_integer(int64_t value) {
    if (value < min_ || value > max_) in_bounds_ = false;
    return static_cast<T>(value * factor_);
  }

  // From a value of 4 or 8 bytes. Bits beyond those are ignored.
  FERRO_INLINE T from_bits(uint64_t bits) {
    switch (source_) {
      case Source::Int32:
        return from_integer(static_cast<int32_t>(bits));
      case Source::UInt32:
        return static_cast<T>(static_cast<uint32_t>(bits));
      case Source::UInt64:
        return static_cast<T>(bits);
      case Source::Int32ToDouble:
        return from_double(static_cast<int32_t>(bits));
      case Source::FloatToDouble:
        return from_double(bit_cast<float>(static_cast<uint32_t>(bits)));
      default:
        return from_integer(bits);
    }
  }

  // Nanoseconds of the day, then the Julian day. Spark lets the sum wrap.
  FERRO_INLINE T from_int96(const uint8_t* data) {
    constexpr uint32_t kJulianDayOfEpoch = 2440588;
    constexpr uint64_t kMicrosPerDay = 86400000000;
    const int64_t days = static_cast<int32_t>(load32(data + 8) - kJulianDayOfEpoch);
    return from_integer(days * kMicrosPerDay + static_cast<int64_t>(load64(data)) / 1000);
  }

  FERRO_INLINE T from_bytes(const uint8_t* data, int64_t size) {
    if (size == 0) {
      in_bounds_ = false;
      return 0;
    }
    const int8_t sign = static_cast<int8_t>(data[0]) >> 7;
    Wide value = sign;
    for (int64_t i = 0; i < size; ++i) {
      // Only copies of the sign may be shifted out.
      if (value >> (sizeof(Wide) * 8 - 9) != sign) in_bounds_ = false;
      value = static_cast<Wide>(static_cast<uint128_t>(value) << 8 | data[i]);
    }
    if (value <= -decimal_limit_ || value >= decimal_limit_) in_bounds_ = false;
    return static_cast<T>(value * factor_);
  }

 private:
  using Wide = std::conditional_t<sizeof(T) == 16, int128_t, int64_t>;

  static FERRO_INLINE T from_double(double value) {
    return static_cast<T>(bit_cast<int64_t>(value));
  }

  int64_t min_;
  int64_t max_;
  Wide factor_;
  Wide decimal_limit_;
  Source source_;
  bool in_bounds_ = true;
};

// Makes views, so a page of strings must live as long as its rows.
template <>
class Converter<Bytes> {
 public:
  FERRO_INLINE explicit Converter(const Conversion&) {}
  FERRO_INLINE bool in_bounds() const { return true; }
  FERRO_INLINE Bytes from_bytes(const uint8_t* data, int64_t size) { return {data, size}; }
};

}  // namespace FERRO_NAMESPACE
