// Making a variant, with the very bytes that Spark's `VariantBuilder` gives: names are numbered as
// they first occur, and each number takes the least room that it can.
#pragma once

#include "expr/text/writer.cuh"
#include "expr/variant/encoding.cuh"
#include "expr/watch.cuh"

namespace FERRO_NAMESPACE::variant {

FERRO_INLINE int width_of(int64_t most) {
  return 1 + (most > 0xff) + (most > 0xffff) + (most > 0xffffff);
}

FERRO_INLINE uint8_t* put_number(uint8_t* to, int128_t value, int width) {
  for (int i = 0; i < width; ++i) *to++ = static_cast<uint8_t>(value >> 8 * i);
  return to;
}

// The start of a scalar's encoding, which is all of it unless it is a string.
class Head {
 public:
  FERRO_INLINE Head(uint8_t first, int128_t number, int width) {
    bytes_[0] = first, append(number, width);
  }
  FERRO_INLINE Head(Code code, int128_t number = 0, int width = 0)
      : Head(uint8_t(code << 2), number, width) {}

  FERRO_INLINE Head& append(int128_t number, int width) {
    size_ = put_number(bytes_ + size_, number, width) - bytes_;
    return *this;
  }

  FERRO_INLINE Bytes bytes() const { return {bytes_, size_}; }

 private:
  uint8_t bytes_[18];
  int size_ = 1;
};

FERRO_INLINE Head integer_head(int64_t value) {
  const int size_class = (value != static_cast<int8_t>(value)) +
                         (value != static_cast<int16_t>(value)) +
                         (value != static_cast<int32_t>(value));
  return Head(Code(kInt8 + size_class), value, 1 << size_class);
}

FERRO_INLINE Head decimal_head(int128_t unscaled, int scale) {
  const int128_t size = unscaled < 0 ? -unscaled : unscaled;
  const int size_class =
      (scale > 9 || size >= 1'000'000'000) + (scale > 18 || size >= 1'000'000'000'000'000'000);
  return Head(Code(kDecimal32 + size_class), scale, 1).append(unscaled, 4 << size_class);
}

FERRO_INLINE Head string_head(int64_t size) {
  return size > kLongestShortString ? Head(kLongString, size, kSizeBytes)
                                    : Head(uint8_t(size << 2 | kShortString), 0, 0);
}

// The sink that finds how much room a `Builder` needs.
struct Tally {
  int64_t scalar_bytes = 0, name_bytes = 0, values = 0, names = 0, containers = 0;
  int depth = 0;

  FERRO_INLINE bool open(bool) { return ++containers, ++values, ++depth <= kMostDepth && fits(); }
  FERRO_INLINE bool close(bool) { return --depth, true; }
  FERRO_INLINE bool name(Bytes text) { return name_bytes += text.size, ++names, fits(); }
  FERRO_INLINE bool scalar(const Part& part) { return scalar(part.encoded, {}); }
  FERRO_INLINE bool scalar(Bytes head, Bytes rest) {
    return scalar_bytes += head.size + rest.size, ++values, fits();
  }

  FERRO_INLINE int64_t room(int width) const {
    const int64_t numbers = containers + values + 2 * names + 2;
    return kSizeBytes + 1 + scalar_bytes + name_bytes + 5 * containers + width * numbers;
  }

  FERRO_INLINE int64_t room() const { return room(width_of(room(4))); }
  FERRO_INLINE bool fits() const { return room(4) <= kMostBytes; }
};

// A container's items are written first, and then move up to make room for its header.
class Builder {
 public:
  FERRO_INLINE Builder(const Tally& tally, TextHeap& heap, Watch& watch) : watch_(watch) {
    while (slot_count_ < 2 * tally.names) slot_count_ *= 2;
    start_ = heap.allocate(tally.room());
    items_ = heap.allocate_array<Item>(tally.values);
    names_ = heap.allocate_array<Bytes>(tally.names);
    slots_ = heap.allocate_array<int32_t>(slot_count_);
    for (int32_t slot = 0; slot < slot_count_ && !heap.full; ++slot) slots_[slot] = -1;
  }

  FERRO_INLINE bool open(bool) {
    begin_value();
    open_[depth_++] = {size_, item_count_};
    return true;
  }

  FERRO_NOINLINE bool name(Bytes text) {
    uint32_t hash = 0;
    for (int64_t at = 0; at < text.size; ++at) hash = (hash + text.data[at]) * 0x9e3779b1u;
    for (uint32_t probe = hash ^ hash >> 16; !watch_.stops(1); ++probe) {
      int32_t& id = slots_[probe & (slot_count_ - 1)];
      if (id < 0) names_[id = name_count_++] = text;
      if (equal_bytes(names_[id], text)) return next_id_ = id, true;
    }
    return false;
  }

  FERRO_INLINE bool scalar(const Part& part) { return scalar(part.encoded, {}); }

  FERRO_NOINLINE bool scalar(Bytes head, Bytes rest) {
    begin_value();
    text::copy_bytes(start_ + size_, head);
    text::copy_bytes(start_ + size_ + head.size, rest);
    size_ += head.size + rest.size;
    return true;
  }

  // Refuses an object that has a name twice.
  FERRO_NOINLINE bool close(bool is_object) {
    const Open open = open_[--depth_];
    Item* const items = items_ + open.first_item;
    const int32_t count = item_count_ - open.first_item, data_bytes = size_ - open.start;
    if (is_object && !sort_by_name(items, count)) return false;
    int32_t last_id = 0;
    for (int32_t i = 0; i < count; ++i) last_id = greater(last_id, items[i].id);
    const bool is_large = count > kMostSmallCount;
    const int id_width = is_object ? width_of(last_id) : 0, offset_width = width_of(data_bytes);
    const int32_t header = (is_large ? 5 : 2) + count * id_width + (count + 1) * offset_width;

    uint8_t* to = start_ + open.start;
    for (int32_t at = data_bytes - 1; at >= 0; --at) to[header + at] = to[at];
    *to++ = (offset_width - 1) << 2 |
            (is_object ? is_large << 6 | (id_width - 1) << 4 | kObject : is_large << 4 | kArray);
    to = put_number(to, count, is_large ? 4 : 1);
    for (int32_t i = 0; i < count; ++i) to = put_number(to, items[i].id, id_width);
    for (int32_t i = 0; i < count; ++i) to = put_number(to, items[i].offset, offset_width);
    put_number(to, data_bytes, offset_width);
    size_ += header;
    item_count_ = open.first_item;
    return !watch_.stops(data_bytes);
  }

  FERRO_NOINLINE Bytes finish() {
    put_number(start_, size_ - kSizeBytes, kSizeBytes);
    int64_t text_bytes = 0;
    for (int32_t id = 0; id < name_count_; ++id) text_bytes += names_[id].size;
    const int width = width_of(greater<int64_t>(text_bytes, name_count_));
    uint8_t* to = put_number(start_ + size_, (width - 1) << 6 | kVersion, 1);
    to = put_number(put_number(to, name_count_, width), 0, width);
    uint8_t* const text = to + name_count_ * width;
    int64_t end = 0;
    for (int32_t id = 0; id < name_count_; ++id) {
      text::copy_bytes(text + end, names_[id]);
      to = put_number(to, end += names_[id].size, width);
    }
    return {start_, text + end - start_};
  }

 private:
  struct Item {
    int32_t id, offset;
  };

  struct Open {
    int32_t start, first_item;
  };

  FERRO_INLINE void begin_value() {
    if (depth_ > 0) items_[item_count_++] = {next_id_, size_ - open_[depth_ - 1].start};
  }

  // A Shell sort, which is an insertion sort for the few fields that most objects have.
  FERRO_INLINE bool sort_by_name(Item* items, int32_t count) {
    int32_t gap = 1;
    while (gap < count / 9) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      for (int32_t next = gap; next < count; ++next) {
        const Item item = items[next];
        int32_t at = next;
        for (; at >= gap; at -= gap) {
          const int order = compare_bytes(names_[items[at - gap].id], names_[item.id]);
          if (order == 0 || watch_.stops(1)) return false;
          if (order < 0) break;
          items[at] = items[at - gap];
        }
        items[at] = item;
      }
    }
    return true;
  }

  Watch& watch_;
  uint8_t* start_;
  // Those of the containers that are open.
  Item* items_;
  Bytes* names_;
  // A hash table of the names' numbers.
  int32_t* slots_;
  int32_t size_ = kSizeBytes, item_count_ = 0, name_count_ = 0, slot_count_ = 1, next_id_ = 0;
  int depth_ = 0;
  Open open_[kMostDepth];
};

// Calls `tell(sink)` twice: to measure a variant, and then to make it.
template <class Tell>
FERRO_INLINE Result build(TextHeap& heap, Watch& watch, Tell tell) {
  const auto refused = [&] {
    return heap.full || watch.has_stopped() ? Result::null() : Result::odd();
  };
  Tally tally;
  if (!tell(tally) || watch.stops(tally.room())) return refused();
  Builder builder(tally, heap, watch);
  return !heap.full && tell(builder) ? Result(builder.finish()) : refused();
}

}  // namespace FERRO_NAMESPACE::variant
