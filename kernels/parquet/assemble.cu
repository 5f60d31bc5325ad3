#include "parquet/assemble.h"
#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(mark_elements, MarkElements) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const Scope scope = args.scope;
    const bool exists = args.definitions[i] >= scope.definition;
    args.marks[i] = exists && args.repetitions[i] <= scope.repetition;
    // A further element must exist, and must follow one that does.
    const bool is_further = scope.repetition > 0 && args.repetitions[i] == scope.repetition;
    if (is_further && (!exists || i == 0 || args.definitions[i - 1] < scope.definition)) {
      report(args.status, args.group, Fault::BadLevels);
    }
  });
}

}  // namespace FERRO_NAMESPACE
