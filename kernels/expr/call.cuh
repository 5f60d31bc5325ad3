// What a function of the interpreter takes and gives.
#pragma once

#include <type_traits>

#include "common/portable.cuh"
#include "expr/program.h"

namespace FERRO_NAMESPACE {

// The rows that one thread interprets together. On the host, a tile spreads the cost of decoding an
// instruction; on the GPU, the warp does.
constexpr int kTileRows = kOnGpu ? 1 : 64;
// A register has a cell for each row of a warp.
constexpr int kRegisterCells = kTileRows * kWarpWidth;

union Value {
  int128_t integer;
  double real;
  Bytes bytes;

  FERRO_INLINE int32_t int32() const { return static_cast<int32_t>(integer); }
  FERRO_INLINE int64_t int64() const { return static_cast<int64_t>(integer); }
};

enum class Outcome : uint8_t { Null, Valid, Failed, Odd };

// Converts from any integer, float or `Bytes`. A failure is what makes Spark throw: the program
// says whether that raises or gives null.
struct Result {
  Value value;
  Outcome outcome;

  template <class T>
  FERRO_INLINE Result(T from) : outcome(Outcome::Valid) {
    if constexpr (std::is_same_v<T, Outcome>) {
      value.integer = 0;
      outcome = from;
    } else if constexpr (std::is_same_v<T, Bytes>) {
      value.bytes = from;
    } else if constexpr (std::is_floating_point_v<T>) {
      value.real = from;
    } else {
      value.integer = from;
    }
  }

  static FERRO_INLINE Result null() { return Outcome::Null; }
  static FERRO_INLINE Result failure() { return Outcome::Failed; }
  static FERRO_INLINE Result odd() { return Outcome::Odd; }
};

// One row's arguments to a primitive.
struct Call {
  int32_t count;
  const int32_t* operands;
  const Value* constants;
  // This row's part of the registers.
  const Value* values;
  const uint8_t* valid;

  FERRO_INLINE const Value& operator[](int i) const {
    return operands[i] < 0 ? constants[~operands[i]] : values[operands[i] * kRegisterCells];
  }

  FERRO_INLINE bool is_null(int i) const {
    return operands[i] >= 0 && valid[operands[i] * kRegisterCells] == 0;
  }

  FERRO_INLINE bool has_null() const {
    bool any = false;
    for (int i = 0; i < count; ++i) any |= is_null(i);
    return any;
  }
};

}  // namespace FERRO_NAMESPACE
