// The interpreter. Compiling a kernel for each query would take longer than most queries run.

#include "expr/codec/primitives.cuh"
#include "expr/datetime.cuh"
#include "expr/decimals.cuh"
#include "expr/instructions.cuh"
#include "expr/json/primitives.cuh"
#include "expr/math.cuh"
#include "expr/nested/primitives.cuh"
#include "expr/radix.cuh"
#include "expr/regex/primitives.cuh"
#include "expr/text/casts.cuh"
#include "expr/text/primitives.cuh"
#include "expr/time/primitives.cuh"

namespace FERRO_NAMESPACE {

// What a `Watch` counts for an instruction, besides its text.
constexpr int64_t kInstructionWork = 64;

// The build makes `primitives.inc` of the table. For each function, it has an
// `ENTRY(name, a letter for each operand's kind, interpreter, whether it sees nulls)`.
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
  bool has_null = false;
  for (int i = 0; i < call.count; ++i) has_null |= call.is_null(i);
  switch (name) {
#define ENTRY(name, kinds, interpreter, sees_nulls)                       \
  case Primitive::name:                                                   \
    if constexpr (Interpreter::interpreter <= kKind) {                    \
      using Caller = primitive::Caller<name##Kernel>;                     \
      if (sees_nulls || !has_null) {                                      \
        return Caller::run(typename Caller::Places{}, call, heap, watch); \
      }                                                                   \
    }                                                                     \
    break;
#include "primitives.inc"
#undef ENTRY
  }
  return Result::null();
}

template <Interpreter kKind>
FERRO_INLINE void run_primitive(Tile& tile, const EvaluateArgs& args, Watch& watch) {
  const auto name = static_cast<Primitive>(tile.instruction().parameter);
  tile.compute([&](int row) {
    TextHeap heap{args.text, args.text_capacity, args.report ? &args.report->text_used : nullptr};
    heap.in_words = (kOnGpu ? kKind : args.interpreter) == Interpreter::Full;
    const Result result = watch.stops(kInstructionWork)
                              ? Result::null()
                              : call_primitive<kKind>(name, tile.call(row), heap, watch);
    if (!heap.full && !watch.has_stopped()) return result;
    tile.abandon(row);
    return Result::null();
  });
}

template <Interpreter kKind>
int interpret(const EvaluateArgs& args, void* stream) {
  const int64_t tiles = (args.rows + kTileRows - 1) / kTileRows;
  return for_each(stream, tiles, [=] FERRO_DEVICE(int64_t index) {
    constexpr bool kLight = kKind == Interpreter::Light;
    constexpr int kCells = (kLight ? kLightRegisters : kFullRegisters) * kTileRows;
    Value values[kCells];
    uint8_t valid[kCells];
    Tile tile(args, index * kTileRows, values, valid);
    Watch watch(args);
    if (!kLight && watch.look()) return;
    while (tile.advance()) {
      const bool loops = !kLight && tile.instruction().opcode == Opcode::JumpBack;
      if (loops && watch.stops(kInstructionWork * tile.instruction().parameter)) return;
      run_instruction(tile, args.columns, [&] {
        if constexpr (!kLight) run_primitive<kKind>(tile, args, watch);
      });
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
