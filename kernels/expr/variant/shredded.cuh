// Putting together a variant that a Parquet file keeps in columns, by parquet-format's
// `VariantShredding.md`.
//
// Each *level* of such a variant is a struct: its `value` as encoded, or else its `typed_value`,
// which is a scalar, an array of levels, or a struct of them. The top level also has the metadata.
#pragma once

#include "common/nested.cuh"
#include "expr/variant/builder.cuh"

namespace FERRO_NAMESPACE::variant {

// As `Level` in `native/io/src/parquet/nested/variant.rs` writes it. A *shape* is a list of these,
// with the top level first and each one's children side by side, and then their names.
struct Level {
  // That of `typed_value`, or `Null` if the file has none.
  Kind kind;
  int32_t scale;
  int32_t first_child, children;
  int32_t name_start, name_size;
};

class Shredded {
 public:
  FERRO_INLINE Shredded(Bytes stored, Bytes shape)
      : shape_(shape.data),
        top_(parts_of(stored, 3, 0)),
        metadata_(nested::read_field(stored, 3, 2, Storage::Bytes)) {}

  // Spark takes an unshredded variant as it is.
  FERRO_INLINE Result rebuild(TextHeap& heap, Watch& watch) const {
    if (!metadata_.valid) return Result::odd();
    if (level(0).kind != Kind::Null) {
      return build(heap, watch, [&](auto& sink) { return tell(sink); });
    }
    const Bytes value = top_.value.bytes, metadata = metadata_.bytes;
    if (!top_.value.valid || !Variant(value, metadata).is_readable()) return Result::odd();
    return text::build(heap, [&](text::Writer& out) {
      for (int i = 0; i < kSizeBytes; ++i) out.put(static_cast<uint8_t>(value.size >> 8 * i));
      out.put_bytes(value);
      out.put_bytes(metadata);
    });
  }

 private:
  struct Parts {
    nested::Item value, typed;
    int32_t level;
    // The next element or field to tell of.
    int32_t next;
  };

  FERRO_INLINE const Level& level(int32_t at) const {
    return reinterpret_cast<const Level*>(shape_)[at];
  }

  FERRO_INLINE Bytes name(int32_t at) const {
    return {shape_ + level(at).name_start, level(at).name_size};
  }

  static FERRO_INLINE Storage storage_of(Kind kind) {
    switch (kind) {
      case Kind::Boolean:
        return Storage::Int8;
      case Kind::Date:
      case Kind::Float:
        return Storage::Int32;
      case Kind::Decimal:
        return Storage::Int128;
      default:
        return kind < Kind::Binary ? Storage::Int64 : Storage::Bytes;
    }
  }

  FERRO_NOINLINE Parts parts_of(Bytes stored, int fields, int32_t at) const {
    return {nested::read_field(stored, fields, 0, Storage::Bytes),
            nested::read_field(stored, fields, 1, storage_of(level(at).kind)), at, 0};
  }

  // Gives false for what breaks the format's rules, since Spark's ways of reading differ there.
  template <class Sink>
  FERRO_NOINLINE bool tell(Sink& sink) const {
    Parts open[kMostDepth];
    int depth = 0;
    for (Parts parts = top_;;) {
      const Kind kind = level(parts.level).kind;
      if (parts.typed.valid && parts.value.valid && kind != Kind::Object) return false;
      if (parts.typed.valid && kind >= Kind::Object) {
        if (depth == kMostDepth || !sink.open(kind == Kind::Object)) return false;
        open[depth++] = parts;
      } else if (!(parts.typed.valid ? tell_typed(parts, sink) : tell_encoded(parts, sink))) {
        return false;
      }
      for (;; --depth) {
        if (depth == 0) return true;
        Parts& outer = open[depth - 1];
        const bool is_object = level(outer.level).kind == Kind::Object;
        const Step step = next_child(outer, parts);
        if (step == Step::Bad) return false;
        if (step == Step::Child && is_object && !tell_name(name(parts.level), sink)) return false;
        if (step == Step::Child) break;
        if (!tell_other_fields(outer, sink) || !sink.close(is_object)) return false;
      }
    }
  }

  enum class Step { Child, End, Bad };

  // An object lacks the fields that have neither part.
  FERRO_NOINLINE Step next_child(Parts& outer, Parts& child) const {
    const Level& of = level(outer.level);
    const bool is_object = of.kind == Kind::Object;
    const Bytes all = outer.typed.bytes;
    while (outer.next < (is_object ? of.children : nested::count_elements(all))) {
      const int32_t at = outer.next++;
      const nested::Item item = is_object ? nested::read_field(all, of.children, at, Storage::Bytes)
                                          : nested::Array(all, Storage::Bytes)[at];
      if (!item.valid) return Step::Bad;
      child = parts_of(item.bytes, 2, of.first_child + (is_object ? at : 0));
      if (!is_object || child.value.valid || child.typed.valid) return Step::Child;
    }
    return Step::End;
  }

  template <class Sink>
  static FERRO_INLINE bool tell_name(Bytes text, Sink& sink) {
    return is_plain_name(text) && sink.name(text);
  }

  template <class Sink>
  FERRO_INLINE bool tell_encoded(const Parts& parts, Sink& sink) const {
    if (!parts.value.valid) return false;
    const Variant in(parts.value.bytes, metadata_.bytes);
    const Part whole = in.part(0);
    const bool belongs_in_columns = whole.is_container() && whole.kind == level(parts.level).kind;
    return !belongs_in_columns && tell_part(in, 0, sink);
  }

  // Those of an object that have no columns.
  template <class Sink>
  FERRO_INLINE bool tell_other_fields(const Parts& object, Sink& sink) const {
    if (!object.value.valid) return true;
    const Variant in(object.value.bytes, metadata_.bytes);
    if (in.part(0).kind != Kind::Object) return false;
    const Container fields = in.container(0);
    const Level& of = level(object.level);
    for (int64_t at = 0; at < fields.count; ++at) {
      Bytes text{};
      if (!in.name(fields, at, text)) return false;
      for (int32_t child = 0; child < of.children; ++child) {
        if (equal_bytes(text, name(of.first_child + child))) return false;
      }
      if (!sink.name(text) || !tell_part(in, in.item(fields, at), sink)) return false;
    }
    return true;
  }

  template <class Sink>
  static FERRO_NOINLINE bool tell_part(const Variant& in, int64_t at, Sink& sink) {
    return walk(in, at, sink);
  }

  template <class Sink>
  FERRO_INLINE bool tell_typed(const Parts& parts, Sink& sink) const {
    const Level& of = level(parts.level);
    const Bytes rest = of.kind >= Kind::Binary ? parts.typed.bytes : Bytes{};
    if (of.kind == Kind::String && !text::is_valid_utf8(rest)) return false;
    return sink.scalar(head_of(of, parts.typed).bytes(), rest);
  }

  static FERRO_NOINLINE Head head_of(const Level& of, const nested::Item& typed) {
    switch (of.kind) {
      case Kind::Boolean:
        return Head(typed.integer != 0 ? kTrue : kFalse);
      case Kind::Integer:
        return integer_head(typed.integer);
      case Kind::Decimal:
        return decimal_head(typed.integer, of.scale);
      case Kind::Double:
        return Head(kDouble, typed.integer, 8);
      case Kind::Float:
        return Head(kFloat, typed.integer, 4);
      case Kind::Date:
        return Head(kDate, typed.integer, 4);
      case Kind::Timestamp:
        return Head(kTimestamp, typed.integer, 8);
      case Kind::TimestampNtz:
        return Head(kTimestampNtz, typed.integer, 8);
      case Kind::Binary:
        return Head(kBinary, typed.bytes.size, kSizeBytes);
      default:
        return string_head(typed.bytes.size);
    }
  }

  const uint8_t* shape_;
  Parts top_;
  nested::Item metadata_;
};

}  // namespace FERRO_NAMESPACE::variant
