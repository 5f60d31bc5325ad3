// Reading a variant, in the encoding of parquet-format's `VariantEncoding.md`. As in an
// `UnsafeRow`, it is the size of its value in 4 bytes, the value, and the metadata, which has the
// names of fields.
//
// A variant may come from a damaged file. Every read is checked, and a bad one is Spark's to
// report.
#pragma once

#include "common/values.cuh"
#include "expr/text/edit.cuh"
#include "parse/utf8.cuh"

namespace FERRO_NAMESPACE::variant {

// Well within Spark's limits.
constexpr int kMostDepth = 32;
constexpr int64_t kMostBytes = 4 << 20;

constexpr int kSizeBytes = 4, kVersion = 1, kLongestShortString = 63, kMostSmallCount = 255;

// The two low bits of a value's first byte.
enum Basic : uint8_t { kPrimitive, kShortString, kObject, kArray };

// The other six, for a primitive.
enum Code : uint8_t {
  kNull,
  kTrue,
  kFalse,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kDouble,
  kDecimal32,
  kDecimal64,
  kDecimal128,
  kDate,
  kTimestamp,
  kTimestampNtz,
  kFloat,
  kBinary,
  kLongString,
};

// As in `Variants.scala` and `native/io/src/parquet/nested/variant.rs`.
enum class Kind : int32_t {
  Null,
  Boolean,
  Integer,
  Double,
  Decimal,
  Date,
  Timestamp,
  TimestampNtz,
  Float,
  Binary,
  String,
  Object,
  Array,
  Odd,
};

// Gives -1 outside `bytes`.
FERRO_INLINE int64_t unsigned_at(Bytes bytes, int64_t at, int width) {
  if (at < 0 || at + width > bytes.size) return -1;
  int64_t value = 0;
  for (int i = 0; i < width; ++i) value |= int64_t{bytes.data[at + i]} << 8 * i;
  return value;
}

FERRO_INLINE int128_t signed_value(Bytes bytes) {
  int128_t value = static_cast<int8_t>(bytes.data[bytes.size - 1]);
  for (int64_t i = bytes.size - 2; i >= 0; --i) value = value * 256 + bytes.data[i];
  return value;
}

// Whether its bytes sort as its UTF-16 units do, which is the order of an object's fields in Spark.
FERRO_INLINE bool is_plain_name(Bytes name) {
  for (int64_t at = 0; at < name.size; ++at) {
    if (name.data[at] >= 0xee) return false;
  }
  return text::is_valid_utf8(name);
}

// A value, whose size is known unless it is an object or an array.
struct Part {
  Kind kind = Kind::Odd;
  // From its first byte on, and what follows its header.
  Bytes encoded{}, content{};

  FERRO_INLINE bool is_container() const { return kind == Kind::Object || kind == Kind::Array; }

  // A decimal's is unscaled.
  FERRO_INLINE int128_t integer() const {
    return kind == Kind::Boolean ? encoded.data[0] >> 2 == kTrue : signed_value(content);
  }

  FERRO_INLINE int scale() const { return encoded.data[1]; }

  FERRO_INLINE double real() const {
    return kind == Kind::Float ? bit_cast<float>(static_cast<int32_t>(integer()))
                               : bit_cast<double>(static_cast<int64_t>(integer()));
  }
};

// The header of an object or an array.
struct Container {
  int64_t count, ids, offsets, data;
  int id_width, offset_width;
};

class Variant {
 public:
  FERRO_INLINE explicit Variant(Bytes whole) {
    const int64_t size = unsigned_at(whole, 0, kSizeBytes);
    if (size < 0 || kSizeBytes + size > whole.size) return;
    *this =
        Variant({whole.data + kSizeBytes, size}, text::slice(whole, kSizeBytes + size, whole.size));
  }

  FERRO_INLINE Variant(Bytes value, Bytes metadata) : metadata_(metadata) {
    const bool fits = metadata.size > 0 && kSizeBytes + value.size + metadata.size <= kMostBytes;
    if (fits && (metadata.data[0] & 15) == kVersion) value_ = value;
  }

  // If not, all its parts are odd.
  FERRO_INLINE bool is_readable() const { return value_.size > 0; }

  FERRO_NOINLINE Part part(int64_t at) const {
    const int64_t first = unsigned_at(value_, at, 1), info = first >> 2;
    if (first < 0) return {};
    if ((first & 3) == kShortString) return sized(Kind::String, at, 1, info);
    if ((first & 3) != kPrimitive) {
      const Container header = container(at);
      const bool fits = header.count >= 0 && header.data <= value_.size;
      return {!fits ? Kind::Odd : (first & 3) == kObject ? Kind::Object : Kind::Array};
    }
    if (info <= kFalse) return sized(info == kNull ? Kind::Null : Kind::Boolean, at, 1, 0);
    if (info <= kInt64) return sized(Kind::Integer, at, 1, 1 << (info - kInt8));
    if (info == kDouble) return sized(Kind::Double, at, 1, 8);
    if (info <= kDecimal128) return decimal(at, info - kDecimal32);
    if (info > kLongString) return {};
    const Kind kind = static_cast<Kind>(static_cast<int>(Kind::Date) + info - kDate);
    if (info < kBinary) return sized(kind, at, 1, info == kDate || info == kFloat ? 4 : 8);
    return sized(kind, at, 1 + kSizeBytes, unsigned_at(value_, at + 1, kSizeBytes));
  }

  FERRO_INLINE Container container(int64_t at) const {
    const int info = value_.data[at] >> 2;
    const bool is_object = (value_.data[at] & 3) == kObject;
    const int count_width = (info >> (is_object ? 4 : 2) & 1) != 0 ? 4 : 1;
    const int id_width = is_object ? (info >> 2 & 3) + 1 : 0, offset_width = (info & 3) + 1;
    const int64_t count = unsigned_at(value_, at + 1, count_width), ids = at + 1 + count_width;
    const int64_t offsets = ids + count * id_width;
    return {count, ids, offsets, offsets + (count + 1) * offset_width, id_width, offset_width};
  }

  // Where an element, or a field's value, is.
  FERRO_INLINE int64_t item(const Container& of, int64_t index) const {
    const int64_t offset = of.offsets + index * of.offset_width;
    return lesser(of.data + unsigned_at(value_, offset, of.offset_width), value_.size);
  }

  // Gives false if it is odd.
  FERRO_NOINLINE bool name(const Container& of, int64_t index, Bytes& name) const {
    const int64_t id = unsigned_at(value_, of.ids + index * of.id_width, of.id_width);
    const int width = (metadata_.data[0] >> 6) + 1;
    const int64_t count = unsigned_at(metadata_, 1, width), text = 1 + (count + 2) * width;
    if (id >= count || text > metadata_.size) return false;
    const int64_t begin = text + unsigned_at(metadata_, 1 + (id + 1) * width, width);
    const int64_t end = text + unsigned_at(metadata_, 1 + (id + 2) * width, width);
    if (begin > end || end > metadata_.size) return false;
    name = text::slice(metadata_, begin, end);
    return is_plain_name(name);
  }

 private:
  FERRO_INLINE Part sized(Kind kind, int64_t at, int header, int64_t size) const {
    if (size < 0 || at + header + size > value_.size) return {};
    return {kind, {value_.data + at, header + size}, {value_.data + at + header, size}};
  }

  FERRO_INLINE Part decimal(int64_t at, int size_class) const {
    const Part part = sized(Kind::Decimal, at, 2, 4 << size_class);
    if (part.kind == Kind::Odd) return part;
    const int digits = size_class == 2 ? 38 : 9 << size_class;
    int128_t limit = 1;
    for (int i = 0; i < digits; ++i) limit *= 10;
    const bool fits = part.scale() <= digits && -limit < part.integer() && part.integer() < limit;
    return fits ? part : Part{};
  }

  Bytes value_{}, metadata_{};
};

// Tells `sink` of the value at `at` and all within it, depth first. Gives false if any is odd, or
// if the sink refuses it. Parts may overlap, so the sink must refuse once it has had too much.
template <class Sink>
FERRO_INLINE bool walk(const Variant& variant, int64_t at, Sink& sink) {
  struct Open {
    int32_t at, next;
  } open[kMostDepth];
  for (int depth = 0;;) {
    const Part part = variant.part(at);
    if (part.kind == Kind::Odd || (part.is_container() && depth == kMostDepth)) return false;
    if (!(part.is_container() ? sink.open(part.kind == Kind::Object) : sink.scalar(part))) {
      return false;
    }
    if (part.is_container()) open[depth++] = {static_cast<int32_t>(at), 0};
    for (;; --depth) {
      if (depth == 0) return true;
      const Container header = variant.container(open[depth - 1].at);
      const bool is_object = header.id_width > 0;
      const int32_t index = open[depth - 1].next++;
      if (index < header.count) {
        Bytes name{};
        if (is_object && !(variant.name(header, index, name) && sink.name(name))) return false;
        at = variant.item(header, index);
        break;
      }
      if (!sink.close(is_object)) return false;
    }
  }
}

}  // namespace FERRO_NAMESPACE::variant
