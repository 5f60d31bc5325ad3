// The instructions that move values, jump, or have their own rules for null.
#pragma once

#include "common/values.cuh"
#include "expr/hashes.cuh"
#include "expr/tile.cuh"

namespace FERRO_NAMESPACE {

// Calls `body` with a value of the C++ type that a storage stands for.
template <class Body>
FERRO_INLINE void with_stored_type(Storage storage, Body body) {
  switch (storage) {
    case Storage::Int8:
      return body(int8_t{});
    case Storage::Int16:
      return body(int16_t{});
    case Storage::Int32:
      return body(int32_t{});
    case Storage::Int64:
      return body(int64_t{});
    case Storage::Float32:
      return body(float{});
    case Storage::Float64:
      return body(double{});
    case Storage::Int128:
    case Storage::Bytes:
      return body(int128_t{});
  }
}

FERRO_INLINE void load_column(Tile& tile, const ColumnView column) {
  const int64_t first = tile.first_row();
  with_stored_type(column.storage, [&](auto type) {
    tile.compute([&](int row) {
      Result result = value_at<decltype(type)>(column, first + row);
      result.outcome = is_valid(column, first + row) ? Outcome::Valid : Outcome::Null;
      return result;
    });
  });
}

FERRO_INLINE void store_column(Tile& tile, const ColumnView view) {
  const ColumnOut column{const_cast<void*>(view.values), const_cast<uint8_t*>(view.valid),
                         view.storage};
  const int64_t first = tile.first_row();
  const Operand from = tile.operand(0);
  with_stored_type(column.storage, [&](auto type) {
    using T = decltype(type);
    tile.each([&](int row) {
      if constexpr (std::is_floating_point_v<T>) {
        store<T>(column, first + row, from[row].real);
      } else {
        store<T>(column, first + row, from[row].integer);
      }
      if (column.valid != nullptr) column.valid[first + row] = from.is_valid(row);
    });
  });
}

// One step of AND, for which false is `decisive`, or of OR.
FERRO_INLINE void connect(Tile& tile, bool decisive) {
  const Operand left = tile.operand(0), right = tile.operand(1);
  tile.jump_if([&](int row) {
    const bool known = right.is_valid(row);
    const bool decided = known & (right[row].int32() == decisive);
    tile.set(row, Result(decided == decisive).value, decided | (known & left.is_valid(row)));
    return decided;
  });
}

// The head of a loop. A null count ends it at once.
FERRO_INLINE void advance_index(Tile& tile) {
  const Operand index = tile.operand(0), count = tile.operand(1);
  tile.jump_if([&](int row) {
    const int64_t next = index[row].int64() + 1;
    tile.set(row, Result(next).value, true);
    return !count.is_valid(row) || next >= count[row].int64();
  });
}

// Among equals, the first stays.
template <class Compare>
FERRO_INLINE void keep_extreme(Tile& tile, Compare compare) {
  const Operand best = tile.operand(0), next = tile.operand(1);
  const int sign = tile.instruction().parameter;
  tile.each([&](int row) {
    const bool better =
        next.is_valid(row) && (!best.is_valid(row) || compare(next[row], best[row]) == sign);
    if (better) tile.set(row, next[row], true);
  });
}

template <class Hash>
FERRO_INLINE void mix_hash(Tile& tile) {
  const Operand seed = tile.operand(0), next = tile.operand(1);
  const auto storage = static_cast<Storage>(tile.instruction().parameter);
  tile.compute([&](int row) {
    const int64_t hash = seed[row].int64();
    return next.is_valid(row) ? hash_value<Hash>(next[row], storage, hash) : hash;
  });
}

struct IntegerOrder {
  FERRO_INLINE int operator()(const Value& a, const Value& b) const {
    return three_way(a.integer, b.integer);
  }
};

struct FloatOrder {
  FERRO_INLINE int operator()(const Value& a, const Value& b) const {
    return compare_floats(a.real, b.real);
  }
};

struct BytesOrder {
  FERRO_INLINE int operator()(const Value& a, const Value& b) const {
    return compare_bytes(a.bytes, b.bytes);
  }
};

}  // namespace FERRO_NAMESPACE
