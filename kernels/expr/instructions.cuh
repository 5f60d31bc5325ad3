// The instructions. They are what queries run on every row of their largest tables, so each is
// inlined into a loop of its own.
#pragma once

#include "expr/control.cuh"
#include "expr/integers.cuh"
#include "expr/substring.cuh"

namespace FERRO_NAMESPACE {

// An order for when only equality matters: most strings differ in size, and need not be read.
struct SizeFirstOrder {
  FERRO_INLINE int operator()(const Value& a, const Value& b) const {
    const int by_size = three_way(a.bytes.size, b.bytes.size);
    return by_size != 0 ? by_size : compare_bytes(a.bytes, b.bytes);
  }
};

template <class Order>
FERRO_INLINE void compare(Tile& tile, Order order) {
  const int accepted = tile.instruction().parameter;
  tile.binary([&](const Value& a, const Value& b) { return accepted >> (order(a, b) + 1) & 1; });
}

template <class Order>
FERRO_INLINE void search_constants(Tile& tile, Order order) {
  const Call set = tile.call(0);
  const bool negated = tile.instruction().negated;
  tile.unary([&](const Value& value) {
    if (set.count == 1) return negated;
    // Ends at the last constant that is not above the value, if there is one.
    int at = 1;
    for (int left = set.count - 1; left > 1; left -= left / 2) {
      at += order(set[at + left / 2], value) <= 0 ? left / 2 : 0;
    }
    return (order(set[at], value) == 0) != negated;
  });
}

template <class RunPrimitive>
FERRO_INLINE void run_instruction(Tile& tile, const ColumnView* columns,
                                  RunPrimitive run_primitive) {
  using V = const Value&;
  const Opcode opcode = tile.instruction().opcode;
  const int parameter = tile.instruction().parameter;
  switch (opcode) {
    case Opcode::Load:
      return load_column(tile, columns[parameter]);
    case Opcode::ColumnIsNull: {
      const ColumnView column = columns[parameter];
      const int64_t first = tile.first_row();
      return tile.compute(
          [&](int row) { return is_valid(column, first + row) == tile.instruction().negated; });
    }
    case Opcode::Store:
      return store_column(tile, columns[parameter]);
    case Opcode::Move: {
      const Operand a = tile.operand(0);
      return tile.each([&](int row) { tile.set(row, a[row], a.is_valid(row)); });
    }
    case Opcode::Null:
      return tile.compute([](int) { return Result::null(); });
    case Opcode::Fail:
      return tile.compute([](int) { return Result::failure(); });
    case Opcode::IsNull: {
      const Operand a = tile.operand(0);
      return tile.compute([&](int row) { return a.is_valid(row) == tile.instruction().negated; });
    }
    case Opcode::Jump:
      return tile.jump_if([](int) { return true; });
    case Opcode::JumpUnlessTrue: {
      const Operand a = tile.operand(0);
      return tile.jump_if([&](int row) { return !(a.is_valid(row) & (a[row].int32() != 0)); });
    }
    case Opcode::JumpIfValid: {
      const Operand a = tile.operand(0);
      return tile.jump_if([&](int row) { return a.is_valid(row); });
    }
    case Opcode::JumpIfNull: {
      const Operand a = tile.operand(0);
      return tile.jump_if([&](int row) {
        if (a.is_valid(row)) return false;
        tile.set(row, Result::null().value, false);
        return true;
      });
    }
    case Opcode::And:
    case Opcode::Or:
      return connect(tile, opcode == Opcode::Or);
    case Opcode::Advance:
      return advance_index(tile);
    case Opcode::JumpBack:
      return tile.jump_back(parameter);
    case Opcode::ExtremeInteger:
      return keep_extreme(tile, IntegerOrder{});
    case Opcode::ExtremeFloat:
      return keep_extreme(tile, FloatOrder{});
    case Opcode::ExtremeBytes:
      return keep_extreme(tile, BytesOrder{});
    case Opcode::Murmur3:
      return mix_hash<Murmur3>(tile);
    case Opcode::XxHash64:
      return mix_hash<XxHash64>(tile);
    case Opcode::Not:
      return tile.unary([](V a) { return a.int32() == 0; });
    case Opcode::CompareIntegers:
      return compare(tile, IntegerOrder{});
    case Opcode::CompareFloats:
      return compare(tile, FloatOrder{});
    case Opcode::CompareBytes:
      if (parameter == kEqual || parameter == kLess + kGreater)
        return compare(tile, SizeFirstOrder{});
      return compare(tile, BytesOrder{});
    case Opcode::InIntegers:
      return search_constants(tile, IntegerOrder{});
    case Opcode::InFloats:
      return search_constants(tile, FloatOrder{});
    case Opcode::InBytes:
      return search_constants(tile, SizeFirstOrder{});

    case Opcode::Add:
      return tile.binary([](V a, V b) { return a.integer + b.integer; });
    case Opcode::Subtract:
      return tile.binary([](V a, V b) { return a.integer - b.integer; });
    case Opcode::Multiply:
      return tile.binary([](V a, V b) { return a.integer * b.integer; });
    case Opcode::Quotient:
      return tile.binary([&](V a, V b) {
        if (b.integer == 0) return Result::failure();
        return Result(rounded_quotient(a.integer, b.integer, static_cast<Rounding>(parameter)));
      });
    case Opcode::Remainder:
      return tile.binary([](V a, V b) {
        return b.integer == 0 ? Result::failure() : signed_remainder(a.integer, b.integer);
      });
    case Opcode::Pmod:
      return tile.binary([&](V a, V b) {
        return b.integer == 0 ? Result::failure() : pmod(a.integer, b.integer, parameter);
      });
    case Opcode::Abs:
      return tile.unary([](V a) { return magnitude(a.integer); });
    case Opcode::Check:
      return tile.ternary([](V a, V low, V high) {
        return a.integer < low.integer || a.integer > high.integer ? Result::failure() : a.integer;
      });
    case Opcode::Wrap:
      return tile.unary([&](V a) { return wrap(a.integer, parameter); });

    case Opcode::BitAnd:
      return tile.binary([](V a, V b) { return a.int64() & b.int64(); });
    case Opcode::BitOr:
      return tile.binary([](V a, V b) { return a.int64() | b.int64(); });
    case Opcode::BitXor:
      return tile.binary([](V a, V b) { return a.int64() ^ b.int64(); });
    case Opcode::BitCount:
      return tile.unary([](V a) { return count_ones(a.int64()); });
    case Opcode::ShiftLeft:
    case Opcode::ShiftRight:
    case Opcode::ShiftUnsigned:
      return tile.binary([&](V a, V b) { return shift(opcode, a.int64(), b.int32(), parameter); });

    // Rounding a double sum, product or quotient of two floats to a float rounds it correctly.
    case Opcode::FloatAdd:
      return tile.binary([](V a, V b) { return a.real + b.real; });
    case Opcode::FloatSubtract:
      return tile.binary([](V a, V b) { return a.real - b.real; });
    case Opcode::FloatMultiply:
      return tile.binary([](V a, V b) { return a.real * b.real; });
    case Opcode::FloatDivide:
      return tile.binary([&](V a, V b) {
        return parameter != 0 && b.real == 0 ? Result::failure() : a.real / b.real;
      });
    case Opcode::FloatAbs:
      return tile.unary([](V a) { return fabs(a.real); });
    case Opcode::RoundToFloat32:
      return tile.unary([](V a) { return static_cast<float>(a.real); });
    case Opcode::IntegerToFloat:
      return tile.unary([&](V a) -> double {
        if (static_cast<Storage>(parameter) == Storage::Float32)
          return static_cast<float>(a.int64());
        return static_cast<double>(a.int64());
      });
    case Opcode::FloatToInteger:
      return tile.ternary([&](V a, V low, V high) {
        return float_to_integer(a.real, low.int64(), high.int64(), parameter);
      });

    case Opcode::SubstringOfText:
      return tile.ternary(
          [](V a, V at, V size) { return substring_of_text(a.bytes, at.int32(), size.int32()); });
    case Opcode::SubstringOfBytes:
      return tile.ternary(
          [](V a, V at, V size) { return substring_of_bytes(a.bytes, at.int32(), size.int32()); });
    case Opcode::MightContain:
      return tile.binary([](V filter, V a) { return might_contain(filter.bytes, a.int64()); });
    case Opcode::Primitive:
      return run_primitive();
  }
}

}  // namespace FERRO_NAMESPACE
