// What the decoders of pages share.
#pragma once

#include "codec/cursor.cuh"
#include "parquet/pages.h"

namespace FERRO_NAMESPACE {

// The values `skip..skip + count` of a page. Decoders number them from 0.
struct Window {
  int64_t skip;
  int64_t count;
};

FERRO_INLINE void report(int32_t* status, int32_t group, Fault fault) {
  atomic_min(status, group * kFaultKinds + static_cast<int32_t>(fault));
}

}  // namespace FERRO_NAMESPACE
