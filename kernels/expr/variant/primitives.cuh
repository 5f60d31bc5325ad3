// The functions of variants, of which the plugin composes `variant_get` and casts. A *place* is
// where a part lies within a variant's value. Those functions that read one expect the kind that
// `VariantKind` gave for it.
#pragma once

#include "expr/variant/from_json.cuh"
#include "expr/variant/shredded.cuh"

namespace FERRO_NAMESPACE {
namespace variant {

// Spark searches smaller objects from their start, which shows if their fields are out of order.
constexpr int64_t kLeastToBisect = 32;

// The sink that writes JSON, as Spark's `Variant.toJson` does. Times, floats and binaries are odd.
struct JsonText {
  text::Writer& out;
  const Digits digits;
  bool follows_value = false;

  FERRO_INLINE bool open(bool is_object) {
    return begin(false), out.put(is_object ? '{' : '['), fits();
  }
  FERRO_INLINE bool close(bool is_object) {
    return follows_value = true, out.put(is_object ? '}' : ']'), true;
  }
  FERRO_INLINE bool name(Bytes text) {
    return begin(false), json::put_quoted(out, text), out.put(':'), fits();
  }

  FERRO_NOINLINE bool scalar(const Part& part) {
    begin(true);
    if (part.kind == Kind::Null) {
      out.put_word("null");
    } else if (part.kind == Kind::Boolean) {
      out.put_word(part.integer() != 0 ? "true" : "false");
    } else if (part.kind == Kind::Integer || part.kind == Kind::Decimal) {
      put_plain(part.integer(), part.kind == Kind::Decimal ? part.scale() : 0);
    } else if (part.kind == Kind::Double && part.real() - part.real() == 0) {
      text::put_float_digits(out, part.integer() < 0, java_digits(part.real(), digits));
    } else if (part.kind == Kind::String && text::is_valid_utf8(part.content)) {
      json::put_quoted(out, part.content);
    } else {
      return false;
    }
    return fits();
  }

 private:
  FERRO_INLINE bool fits() const { return out.size() <= kMostBytes; }

  FERRO_INLINE void begin(bool is_whole_value) {
    if (follows_value) out.put(',');
    follows_value = is_whole_value;
  }

  FERRO_INLINE void put_plain(int128_t unscaled, int scale) {
    if (unscaled < 0) out.put('-');
    uint128_t digits = unscaled < 0 ? -unscaled : unscaled;
    for (; scale > 0 && digits % 10 == 0; --scale) digits /= 10;
    int width = 1;
    for (uint128_t limit = 10; width < 38 && digits >= limit; limit *= 10) ++width;
    out.put_digits(digits, greater(width, scale + 1), scale);
  }
};

}  // namespace variant

FERRO_PRIMITIVE(VariantParse, Bytes text, TextHeap& heap, Watch& watch) {
  if (text.size > variant::kMostBytes || !text::is_valid_utf8(text)) return Result::odd();
  return variant::build(heap, watch,
                        [&](auto& sink) { return variant::walk_json(text, heap, sink); });
}

FERRO_PRIMITIVE(VariantRebuild, Bytes stored, Bytes shape, TextHeap& heap, Watch& watch) {
  return variant::Shredded(stored, shape).rebuild(heap, watch);
}

FERRO_PRIMITIVE(VariantKind, Bytes whole, int64_t place) {
  const variant::Kind kind = variant::Variant(whole).part(place).kind;
  return kind == variant::Kind::Odd ? Result::odd() : static_cast<int32_t>(kind);
}

FERRO_PRIMITIVE(VariantField, Bytes whole, int64_t place, Bytes wanted) {
  const variant::Variant in(whole);
  const variant::Kind kind = in.part(place).kind;
  if (kind != variant::Kind::Object)
    return kind == variant::Kind::Odd ? Result::odd() : Result::null();
  const variant::Container object = in.container(place);
  const bool bisects = object.count >= variant::kLeastToBisect;
  for (int64_t low = 0, high = object.count - 1; low <= high;) {
    const int64_t index = bisects ? (low + high) / 2 : low;
    Bytes name{};
    if (!in.name(object, index, name)) return Result::odd();
    const int order = compare_bytes(name, wanted);
    if (order == 0) return in.item(object, index);
    bisects&& order > 0 ? high = index - 1 : low = index + 1;
  }
  return Result::null();
}

FERRO_PRIMITIVE(VariantItem, Bytes whole, int64_t place, int64_t index, bool of_object) {
  const variant::Variant in(whole);
  const variant::Kind kind = in.part(place).kind;
  if (kind == variant::Kind::Odd) return Result::odd();
  if (kind != (of_object ? variant::Kind::Object : variant::Kind::Array)) return Result::null();
  const variant::Container items = in.container(place);
  return index < items.count ? Result(in.item(items, index)) : Result::null();
}

FERRO_PRIMITIVE(VariantCount, Bytes whole, int64_t place) {
  return variant::Variant(whole).container(place).count;
}

FERRO_PRIMITIVE(VariantName, Bytes whole, int64_t place, int64_t index) {
  const variant::Variant in(whole);
  Bytes name{};
  return in.name(in.container(place), index, name) ? name : Result::odd();
}

FERRO_PRIMITIVE(VariantInteger, Bytes whole, int64_t place) {
  return variant::Variant(whole).part(place).integer();
}

FERRO_PRIMITIVE(VariantReal, Bytes whole, int64_t place) {
  return variant::Variant(whole).part(place).real();
}

FERRO_PRIMITIVE(VariantBytes, Bytes whole, int64_t place) {
  return variant::Variant(whole).part(place).content;
}

FERRO_PRIMITIVE(VariantCopy, Bytes whole, int64_t place, TextHeap& heap, Watch& watch) {
  const variant::Variant in(whole);
  return variant::build(heap, watch, [&](auto& sink) { return variant::walk(in, place, sink); });
}

FERRO_PRIMITIVE(VariantJson, Bytes whole, int64_t place, Digits digits, TextHeap& heap) {
  bool is_plain = true;
  const Bytes text = text::build(heap, [&](text::Writer& out) {
    variant::JsonText sink{out, digits};
    is_plain = variant::walk(variant::Variant(whole), place, sink);
  });
  return is_plain ? text : Result::odd();
}

}  // namespace FERRO_NAMESPACE
