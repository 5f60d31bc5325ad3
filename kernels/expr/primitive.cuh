// How an entry of `native/plan/src/primitives.rs` gets its kernel:
//
//   FERRO_PRIMITIVE(Repeat, Bytes text, int32_t times, TextHeap& heap) { ... }
//
// The parameters are the entry's operands, and then any of the `TextHeap`, the `Watch`, and the
// `Call`, which has further operands and their nulls.
#pragma once

#include <utility>

#include "expr/call.cuh"
#include "expr/text_heap.cuh"
#include "expr/watch.cuh"

namespace FERRO_NAMESPACE {

#define FERRO_PRIMITIVE(name, ...)               \
  struct name##Kernel {                          \
    static FERRO_INLINE Result run(__VA_ARGS__); \
  };                                             \
  FERRO_INLINE Result name##Kernel::run(__VA_ARGS__)

namespace primitive {

// Zero for a parameter that is not an operand.
template <class T>
constexpr char kKind = std::is_same_v<T, Value>                   ? 'a'
                       : std::is_reference_v<T>                   ? '\0'
                       : std::is_floating_point_v<T>              ? 'f'
                       : std::is_constructible_v<T, const Bytes&> ? 'b'
                                                                  : 'e';

template <class... Parameters>
constexpr bool has_kinds(Result (*)(Parameters...), const char* kinds) {
  const char own[] = {kKind<Parameters>..., '\0'};
  int at = 0;
  while (kinds[at] != '\0' && kinds[at] == own[at]) ++at;
  return kinds[at] == own[at];
}

template <class T>
FERRO_INLINE T operand(int index, const Call& call) {
  if constexpr (std::is_same_v<T, const Call&>) {
    return call;
  } else if constexpr (kKind<T> == 'a') {
    return call[index];
  } else if constexpr (kKind<T> == 'f') {
    return call[index].real;
  } else if constexpr (kKind<T> == 'b') {
    return T(call[index].bytes);
  } else {
    return static_cast<T>(call[index].integer);
  }
}

template <class T>
FERRO_INLINE T argument(int index, const Call& call, TextHeap& heap, Watch& watch) {
  if constexpr (std::is_same_v<T, TextHeap&>) {
    return heap;
  } else if constexpr (std::is_same_v<T, Watch&>) {
    return watch;
  } else {
    if (kKind<T> == 'b' && !call.is_null(index)) watch.count(call[index].bytes.size);
    return operand<T>(index, call);
  }
}

// What reading an operand costs a row. A constant costs all rows alike, and so makes none heavy.
template <class T>
FERRO_INLINE int64_t weight(int index, const Call& call) {
  if constexpr (kKind<T> != 'b') return 0;
  return call.operands[index] < 0 || call.is_null(index) ? 0 : call[index].bytes.size;
}

template <class Kernel, class Signature = decltype(&Kernel::run)>
struct Caller;

template <class Kernel, class... Parameters>
struct Caller<Kernel, Result (*)(Parameters...)> {
  using Places = std::index_sequence_for<Parameters...>;

  template <size_t... kPlaces>
  static FERRO_NOINLINE Result run(std::index_sequence<kPlaces...>, const Call& call,
                                   TextHeap& heap, Watch& watch, bool glances = false) {
    if (!glances && watch.stops((weight<Parameters>(kPlaces, call) + ...))) return Result::null();
    return Kernel::run(argument<Parameters>(kPlaces, call, heap, watch)...);
  }

  // For a kernel that takes neither the heap nor the watch.
  template <size_t... kPlaces>
  static FERRO_INLINE Result run_inline(std::index_sequence<kPlaces...>, const Call& call) {
    return Kernel::run(operand<Parameters>(kPlaces, call)...);
  }
};

}  // namespace primitive

FERRO_PRIMITIVE(LeaveToSpark, Storage) { return Result::odd(); }

}  // namespace FERRO_NAMESPACE
