// The functions of date and time patterns.
#pragma once

#include "expr/primitive.cuh"
#include "expr/time/print.cuh"
#include "parse/patterned_times.cuh"

namespace FERRO_NAMESPACE {

FERRO_PRIMITIVE(PrintTime, int64_t instant, times::Pattern pattern, Zone zone, TextHeap& heap) {
  return times::print(instant, pattern, zone, heap);
}

FERRO_PRIMITIVE(ParseTime, Bytes text, times::Pattern pattern, Zone zone) {
  int128_t micros = 0;
  return times::parse(text, pattern, zone, micros) ? Result(micros) : Result::failure();
}

}  // namespace FERRO_NAMESPACE
