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
#include "expr/registers.cuh"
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

constexpr bool is_called(Interpreter smallest, Interpreter kind) {
  return smallest != Interpreter::Light && smallest <= kind;
}

template <Interpreter kKind>
FERRO_INLINE Result call_primitive(Primitive name, const Call& call, TextHeap& heap, Watch& watch) {
  const bool has_null = call.has_null();
  switch (name) {
#define ENTRY(name, kinds, interpreter, sees_nulls, glances)                       \
  case Primitive::name:                                                            \
    if constexpr (is_called(Interpreter::interpreter, kKind)) {                    \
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

// Gives false unless the primitive is one of the light interpreter's. Loops run those for each
// element, and a call would cost more than they do.
template <class Kernel, Interpreter kSmallest, bool kSeesNulls>
FERRO_INLINE bool run_inline(Tile& tile) {
  if constexpr (kSmallest == Interpreter::Light) {
    using Caller = primitive::Caller<Kernel>;
    tile.compute([&](int row) {
      const Call call = tile.call(row);
      if (!kSeesNulls && call.has_null()) return Result::null();
      return Caller::run_inline(typename Caller::Places{}, call);
    });
  }
  return kSmallest == Interpreter::Light;
}

template <Interpreter kKind>
FERRO_INLINE void run_primitive(Tile& tile, const EvaluateArgs& args, RowState* rows,
                                Watch& watch) {
  const auto name = static_cast<Primitive>(tile.instruction().parameter);
#define ENTRY(entry, kinds, interpreter, sees_nulls, glances)                \
  if (name == Primitive::entry &&                                            \
      run_inline<entry##Kernel, Interpreter::interpreter, sees_nulls>(tile)) \
    return;
#include "primitives.inc"
#undef ENTRY
  if constexpr (kKind == Interpreter::Light) return;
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

// Not a lambda, which nvcc would call, after each thread had copied the arguments to its memory.
template <Interpreter kKind>
struct RunTile {
  EvaluateArgs args;

  FERRO_INLINE void operator()(int64_t index, Value* values, uint8_t* valid) const {
    constexpr bool kLight = kKind == Interpreter::Light;
    RowState rows[kTileRows];
    for (RowState& row : rows) row.allowance = args.budget;
    Tile tile(args, index * kTileRows, values, valid);
    Watch watch(args);
    if (!kLight && warp_ballot(watch.look())) return;
    while (tile.advance()) {
      if (tile.is_asleep()) continue;
      run_instruction(tile, args.columns, [&] { run_primitive<kKind>(tile, args, rows, watch); });
      if (!kLight && tile.instruction().opcode == Opcode::JumpBack) {
        count_turn(tile, args, rows, watch);
      }
    }
  }
};

template <Interpreter kKind>
int interpret(const EvaluateArgs& args, void* stream) {
  // That leaves a thread 64, 80 or 128 of the GPU's own registers.
  constexpr int kBlocks = kKind == Interpreter::Light ? 8 : kKind == Interpreter::Basic ? 6 : 4;
  const int64_t warps = (args.rows + kRegisterCells - 1) / kRegisterCells;
  return for_each_tile<kBlocks>(stream, warps * kWarpWidth, args.program.registers,
                                RunTile<kKind>{args});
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
