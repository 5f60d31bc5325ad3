// Where the interpreter calls the functions of date and time patterns.
#pragma once

#include "expr/call.cuh"
#include "expr/time/parse.cuh"
#include "expr/time/print.cuh"

namespace FERRO_NAMESPACE {

FERRO_NOINLINE Result call_time_pattern(Opcode opcode, const Call& call, TextHeap& heap) {
  const times::Pattern pattern(call[1].bytes);
  const Zone zone(call[2].bytes);
  if (opcode == Opcode::PrintTime) return times::print(call[0].int64(), pattern, zone, heap);
  int128_t micros = 0;
  return times::parse(call[0].bytes, pattern, zone, micros) ? Result(micros) : Result::failure();
}

}  // namespace FERRO_NAMESPACE
