// The interpreter. Compiling a kernel for each query would take longer than most queries run.

#include "expr/codec/primitives.cuh"
#include "expr/datetime.cuh"
#include "expr/decimals.cuh"
#include "expr/instructions.cuh"
#include "expr/json/parts.cuh"
#include "expr/json/primitives.cuh"
#include "expr/math.cuh"
#include "expr/nested/fold.cuh"
#include "expr/nested/primitives.cuh"
#include "expr/radix.cuh"
#include "expr/regex/primitives.cuh"
#include "expr/text/casts.cuh"
#include "expr/text/primitives.cuh"
#include "expr/time/primitives.cuh"
#include "expr/variant/primitives.cuh"

namespace FERRO_NAMESPACE {

// What a `Watch` counts for an instruction, besides its text.
constexpr int64_t kInstructionWork = 4;

// The build makes `primitives.inc` of the table. For each function, it has an
// `ENTRY(name, a letter for each operand's kind, interpreter, sees nulls, glances)`.
enum class Primitive {
#define ENTRY(name, ...) name,
#include "primitives.inc"
#undef ENTRY
};

#define ENTRY(name, kinds, ...)                                              \
  static_assert(primitive::has_kinds(decltype(&name##Kernel::run){}, kinds), \
                #name " takes other operands than its entry in the table");
#include "primitives.inc"
#undef ENTRY

template <Interpreter kKind>
FERRO_INLINE Result call_primitive(Primitive name, const Call& call, TextHeap& heap, Watch& watch) {
  const bool has_null = call.has_null();
  switch (name) {
#define ENTRY(name, kinds, interpreter, sees_nulls, glances)                       \
  case Primitive::name:                                                            \
    if constexpr (Interpreter::interpreter <= kKind) {                             \
      using Caller = primitive::Caller<name##Kernel>;                              \
      if (sees_nulls || !has_null) {                                               \
        return Caller::run(typename Caller::Places{}, call, heap, watch, glances); \
      }                                                                            \
    }                                                                              \
    break;
#include "primitives.inc"
#undef ENTRY
  }
  return Result::null();
}

FERRO_INLINE void set_aside(Tile& tile, int row, uint8_t* flags, int64_t& has_any) {
  flags[tile.first_row() + row] = has_any = 1;
  tile.abandon(row);
}

template <class Kernel, bool kSeesNulls = false>
FERRO_INLINE void run_inline(Tile& tile) {
  using Caller = primitive::Caller<Kernel>;
  tile.compute([&](int row) {
    const Call call = tile.call(row);
    if (!kSeesNulls && call.has_null()) return Result::null();
    return Caller::run_inline(typename Caller::Places{}, call);
  });
}

template <Interpreter kKind>
FERRO_INLINE void run_primitive(Tile& tile, const EvaluateArgs& args, RowState* rows,
                                Watch& watch) {
  const auto name = static_cast<Primitive>(tile.instruction().parameter);
  // Loops run these for each element, and a call would cost more than they do.
  if constexpr (kKind == Interpreter::Full) {
    if (name == Primitive::Element) return run_inline<ElementKernel>(tile);
    if (name == Primitive::Append) return run_inline<AppendKernel, true>(tile);
    if (name == Primitive::Size) return run_inline<SizeKernel>(tile);
  }
  tile.compute([&](int row) {
    int64_t* const text_used = args.report ? &args.report->text_used : nullptr;
    TextHeap heap{args.text, args.text_capacity, text_used, rows + row};
    heap.in_words = (kOnGpu ? kKind : args.interpreter) == Interpreter::Full;
    watch.turn_to(rows + row);
    const Result result = watch.stops(kInstructionWork)
                              ? Result::null()
                              : call_primitive<kKind>(name, tile.call(row), heap, watch);
    if (rows[row].allowance < 0) {
      set_aside(tile, row, args.heavy, args.report->has_heavy);
    } else if (heap.full || watch.has_stopped()) {
      tile.abandon(row);
    } else if (result.outcome == Outcome::Odd) {
      set_aside(tile, row, args.odd, args.report->has_odd);
    } else {
      return result;
    }
    return Result::null();
  });
}

// Counts a turn of a loop, once its rows have jumped back.
FERRO_INLINE void count_turn(Tile& tile, const EvaluateArgs& args, RowState* rows, Watch& watch) {
  tile.each([&](int row) {
    watch.turn_to(rows + row);
    if (!watch.stops(kInstructionWork * tile.instruction().parameter)) return;
    if (rows[row].allowance >= 0) return tile.abandon(row);
    set_aside(tile, row, args.heavy, args.report->has_heavy);
  });
}

template <Interpreter kKind>
int interpret(const EvaluateArgs& args, void* stream) {
  constexpr int kWarpRows = kWarpWidth * kTileRows;
  const int64_t warps = (args.rows + kWarpRows - 1) / kWarpRows;
  return for_each(stream, warps * kWarpWidth, [=] FERRO_DEVICE(int64_t index) {
    constexpr bool kLight = kKind == Interpreter::Light;
    constexpr int kCells = (kLight ? kLightRegisters : kFullRegisters) * kTileRows;
    Value values[kCells];
    uint8_t valid[kCells];
    RowState rows[kTileRows];
    for (RowState& row : rows) row.allowance = args.budget;
    Tile tile(args, index * kTileRows, values, valid);
    Watch watch(args);
    if (!kLight && warp_ballot(watch.look())) return;
    while (tile.advance()) {
      if (tile.is_asleep()) continue;
      run_instruction(tile, args.columns, [&] {
        if constexpr (!kLight) run_primitive<kKind>(tile, args, rows, watch);
      });
      if (!kLight && tile.instruction().opcode == Opcode::JumpBack) {
        count_turn(tile, args, rows, watch);
      }
    }
  });
}

// The host has nothing to gain from more copies of the interpreter.
FERRO_LAUNCHER(evaluate, EvaluateArgs) {
  if constexpr (kOnGpu) {
    if (args.interpreter == Interpreter::Light) return interpret<Interpreter::Light>(args, stream);
    if (args.interpreter == Interpreter::Basic) return interpret<Interpreter::Basic>(args, stream);
  }
  return interpret<Interpreter::Full>(args, stream);
}

}  // namespace FERRO_NAMESPACE
