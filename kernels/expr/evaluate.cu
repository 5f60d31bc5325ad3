// The interpreter. Compiling a kernel for each query would take longer than most queries run.

#include "expr/datetime.cuh"
#include "expr/decimals.cuh"
#include "expr/light.cuh"
#include "expr/math.cuh"
#include "expr/nested/dispatch.cuh"
#include "expr/radix.cuh"
#include "expr/text/dispatch.cuh"
#include "expr/text/extended.cuh"
#include "expr/time/dispatch.cuh"

namespace FERRO_NAMESPACE {

// `interpreter_for` in `native/expr/src/program.rs` knows what only the full one has.
FERRO_INLINE Result call_heavy(bool is_full, Opcode opcode, const Call& call, TextHeap& heap) {
  if (is_full && opcode == Opcode::Nested) return call_nested(call, heap);
  if (opcode != Opcode::TextWithNulls) {
    for (int i = 0; i < call.count; ++i) {
      if (call.is_null(i)) return Result::null();
    }
  }
  if (opcode >= Opcode::Text) {
    const auto function = static_cast<TextOpcode>(call.parameter);
    if (is_full && function >= kFirstExtendedText) return call_extended_text(function, call, heap);
    return call_text(function, call, heap);
  }
  if (is_full && opcode >= Opcode::InBinary) return call_radix(opcode, call, heap);
  if (is_full && opcode >= Opcode::PrintTime) return call_time_pattern(opcode, call, heap);
  if (opcode >= Opcode::DatePart) return call_datetime(opcode, call);
  if (opcode == Opcode::Math) return call_math(call);
  if (opcode >= Opcode::FloatRemainder) return call_float_remainder(opcode, call);
  return call_decimal(opcode, call);
}

template <Interpreter kKind>
FERRO_INLINE void run_heavy(Tile& tile, const EvaluateArgs& args) {
  // The host has one interpreter, which lacks what the GPU's would, so that its tests notice.
  const bool is_full = (kOnGpu ? kKind : args.interpreter) == Interpreter::Full;
  tile.compute([&](int row) {
    TextHeap heap{args.text, args.text_capacity, args.report ? &args.report->text_used : nullptr};
    heap.in_words = is_full;
    const Result result = call_heavy(is_full, tile.instruction().opcode, tile.call(row), heap);
    if (!heap.full) return result;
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
    while (tile.advance()) {
      const Opcode opcode = tile.instruction().opcode;
      if (opcode < Opcode::Not) {
        run_control(tile, args.columns);
      } else if (kLight || opcode < Opcode::WideAdd) {
        run_light(tile);
      } else if constexpr (!kLight) {
        run_heavy<kKind>(tile, args);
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
