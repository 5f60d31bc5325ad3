// Runs the regular expression and JSON kernels on the records of a file, for AddressSanitizer. Each
// text is also run with random damage, in allocations of exact sizes, and with heaps that run out.
//
// A record is a byte for its kind, a 32-bit size and that many bytes.
#include <cstdio>
#include <fstream>
#include <random>
#include <vector>

#include "expr/json/primitives.cuh"
#include "expr/regex/primitives.cuh"

namespace {

using namespace FERRO_NAMESPACE;
using Block = std::vector<uint8_t>;

std::minstd_rand generator;
long calls = 0;

int below(int64_t limit) { return generator() % limit; }
Result view(const Block& block) { return Bytes{block.data(), static_cast<int64_t>(block.size())}; }

Block damage(const Block& text) {
  Block copy(text.begin(), below(4) == 0 ? text.begin() + below(text.size() + 1) : text.end());
  for (int changes = copy.empty() ? 0 : below(3); changes > 0; --changes) {
    copy[below(copy.size())] = below(256);
  }
  return copy;
}

// Gives how much heap the call asked for.
template <class Kernel>
int64_t call(const std::vector<Result>& arguments, int64_t capacity) {
  std::vector<int32_t> operands;
  std::vector<Value> constants;
  for (const Result& argument : arguments) {
    operands.push_back(~constants.size());
    constants.push_back(argument.value);
  }
  Block memory(capacity);
  int64_t used = 0;
  RowState state;
  TextHeap heap{memory.data(), capacity, &used, &state};
  const Call row{static_cast<int32_t>(operands.size()), operands.data(), constants.data()};
  Watch watch(EvaluateArgs{});
  watch.turn_to(&state);
  using Caller = primitive::Caller<Kernel>;
  Caller::run(typename Caller::Places{}, row, heap, watch);
  ++calls;
  return used;
}

// Lets the heap grow by just what was refused, so that each allocation in turn is the last.
template <class Kernel>
void run(const std::vector<Result>& arguments) {
  for (int64_t capacity = 0, used; (used = call<Kernel>(arguments, capacity)) > capacity;) {
    capacity = below(2) == 0 ? used : capacity + 1 + below(used - capacity);
  }
}

void search(Result text, Result pattern) {
  static const Block replacement{'<', regex::kGroupMark, 0, regex::kGroupMark, 1};
  constexpr int kGroups = regex::kSlots / 2;
  run<RegexPositionKernel>({text, pattern, kGroups});
  run<RegexExtractAllKernel>({text, pattern, kGroups});
  run<RegexSplitKernel>({text, pattern, kGroups, below(4)});
  run<RegexReplaceKernel>({text, pattern, kGroups, view(replacement), 1 + below(3)});
}

}  // namespace

int main(int, char** arguments) {
  std::vector<Block> records[128];
  std::ifstream file(arguments[1], std::ios::binary);
  for (int kind; (kind = file.get()) != EOF;) {
    int32_t size;
    file.read(reinterpret_cast<char*>(&size), sizeof size);
    file.read(reinterpret_cast<char*>(records[kind].emplace_back(size).data()), size);
  }
  // Texts, regular expressions, documents and paths.
  for (const Block& text : records['t']) {
    for (const Block& pattern : records['r']) search(view(damage(text)), view(pattern));
  }
  const Block empty_table(sizeof(int32_t));
  for (const Block& document : records['d']) {
    for (const Block& path : records['p']) {
      const Block damaged = damage(document);
      run<JsonGetKernel>({view(damaged), view(path), view(empty_table)});
      (below(2) == 0 ? run<JsonObjectKeysKernel> : run<JsonArrayLengthKernel>)({view(damaged)});
    }
  }
  std::printf("%ld calls\n", calls);
}
