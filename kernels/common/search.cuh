// Binary search.
#pragma once

#include <type_traits>

#include "common/portable.cuh"

namespace FERRO_NAMESPACE {

// The first position from `begin` until `end` where `is_before` is false. It must be true for a
// prefix and false for the rest.
template <class Index = int32_t, class IsBefore>
FERRO_INLINE Index partition_point(std::type_identity_t<Index> begin,
                                   std::type_identity_t<Index> end, IsBefore is_before) {
  while (begin < end) {
    const Index middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace FERRO_NAMESPACE
