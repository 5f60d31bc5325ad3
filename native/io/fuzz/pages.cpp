// Stands between the tests and the Parquet kernels. Each page that a test decodes is also decoded
// many times with random damage, in allocations of the exact sizes that the kernels are promised,
// so that AddressSanitizer sees any access beyond them.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

// This file's copies of the launchers, which the library has under the usual names.
#define ferro_host_unpack_pages ferro_fuzz_unpack_pages
#define ferro_host_unpack_zstd_pages ferro_fuzz_unpack_zstd_pages
#define ferro_host_decode_pages ferro_fuzz_decode_pages
#define ferro_host_decode_levels ferro_fuzz_decode_levels

#include "parquet/decode.cu"
#include "parquet/levels.cu"
#include "parquet/unpack.cu"

namespace {

using Block = std::vector<uint8_t>;

const int kMutants = std::getenv("MUTANTS") ? std::atoi(std::getenv("MUTANTS")) : 100;
thread_local std::minstd_rand generator;

struct Tally {
  std::atomic<long> pages, faults;
  ~Tally() { std::printf("%ld damaged pages, %ld of them refused\n", pages.load(), faults.load()); }
  void count(int32_t status) { ++pages, faults += status != INT32_MAX; }
} tally;

int below(int limit) { return generator() % limit; }

// A padded copy with some bytes changed. It may also be cut short, which lowers `size`.
Block damage(const uint8_t* data, int32_t& size) {
  if (size > 0 && below(8) == 0) size = below(size);
  Block copy(size + kPagePadding, 0xff);
  std::copy_n(data, size, copy.begin());
  for (int changes = size == 0 ? 0 : 1 + below(4); changes > 0; --changes) {
    const int at = below(below(2) == 0 ? std::min(size, 24) : size);
    const int choices[] = {copy[at] ^ 1 << below(8), below(256), 0, 0xff};
    std::fill_n(&copy[at], below(4) == 0 ? 1 + below(10) : 1, choices[below(4)]);
  }
  return copy;
}

void fuzz(Transfer transfer, bool is_zstd) {
  if (!transfer.is_compressed) return;
  const Block from = damage(transfer.from, transfer.from_size);
  Block to(transfer.to_size), tables(kZstdTableBytes, 0xff);
  transfer.from = from.data();
  transfer.to = to.data();
  int32_t status = INT32_MAX;
  if (is_zstd) {
    ferro_fuzz_unpack_zstd_pages({&transfer, 1, tables.data(), &status}, nullptr);
  } else {
    ferro_fuzz_unpack_pages({&transfer, 1, &status}, nullptr);
  }
  tally.count(status);
}

void fuzz(Page page) {
  const int width = page.conversion.width;
  const Block data = damage(page.data, page.size);
  Block entries(page.dictionary_size * width), values(page.rows * width), valid(page.rows);
  if (page.levels == Levels::Decoded) {
    for (uint8_t& flag : valid) flag = below(2);
  }
  page.data = data.data();
  page.dictionary = entries.data();
  page.values = values.data();
  if (page.valid != nullptr) page.valid = valid.data();
  int32_t status = INT32_MAX;
  ferro_fuzz_decode_pages({&page, 1, &status}, nullptr);
  tally.count(status);
  if (status != INT32_MAX || page.conversion.source != Source::Binary) return;
  for (int row = 0; row < page.rows; ++row) {
    const Bytes view = static_cast<const Bytes*>(page.values)[row];
    const bool inside = view.data >= page.data && view.data + view.size <= page.data + page.size;
    if (view.size < 0 || (view.size > 0 && !inside)) std::abort();
  }
}

void fuzz(LevelRun run) {
  const Block data = damage(run.data, run.size);
  Block levels(run.count), valid(run.count, 0xff);
  run.data = data.data();
  run.levels = levels.data();
  run.valid = valid.data();
  int32_t status = INT32_MAX;
  ferro_fuzz_decode_levels({&run, 1, &status}, nullptr);
  tally.count(status);
  if (std::ranges::any_of(valid, [](uint8_t flag) { return flag > 1; })) std::abort();
}

template <class Work>
void fuzz_each(const Work* items, int64_t count, auto... more) {
  for (int64_t i = 0; i < count * kMutants; ++i) fuzz(items[i / kMutants], more...);
}

}  // namespace

extern "C" int __wrap_ferro_host_unpack_pages(UnpackPages args, void* stream) {
  fuzz_each(args.transfers, args.count, false);
  return ferro_fuzz_unpack_pages(args, stream);
}

extern "C" int __wrap_ferro_host_unpack_zstd_pages(UnpackZstdPages args, void* stream) {
  fuzz_each(args.transfers, args.count, true);
  return ferro_fuzz_unpack_zstd_pages(args, stream);
}

extern "C" int __wrap_ferro_host_decode_pages(DecodePages args, void* stream) {
  fuzz_each(args.pages, args.count);
  return ferro_fuzz_decode_pages(args, stream);
}

extern "C" int __wrap_ferro_host_decode_levels(DecodeLevels args, void* stream) {
  fuzz_each(args.runs, args.count);
  return ferro_fuzz_decode_levels(args, stream);
}
