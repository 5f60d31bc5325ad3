// Stands between the tests and the ORC kernels, as `pages.cpp` does for Parquet. Each stream of
// random runs is decoded in allocations of exact size, and is then also taken for decimals.
#include <vector>

#define ferro_host_decode_runs ferro_fuzz_decode_runs
#define ferro_host_spread_bits ferro_fuzz_spread_bits
#define ferro_host_mark_varint_ends ferro_fuzz_mark_varint_ends
#define ferro_host_decode_decimals ferro_fuzz_decode_decimals
#define ferro_host_decode_timestamps ferro_fuzz_decode_timestamps

#include "orc/decode.cu"

namespace {

using Block = std::vector<uint8_t>;

void fuzz_decimals(const Block& data) {
  Block marks(data.size());
  ferro_fuzz_mark_varint_ends({data.data(), std::ssize(data), marks.data()}, nullptr);
  std::vector<int32_t> ends;
  std::vector<int8_t> scales;
  for (int at = 0; at < std::ssize(data); ++at) {
    if (marks[at] == 0) continue;
    ends.push_back(at);
    scales.push_back(data[at] % 39);
  }
  std::vector<__int128> values(ends.size());
  uint8_t is_odd;
  const ColumnOut out{values.data(), nullptr, Storage::Int128};
  ferro_fuzz_decode_decimals(
      {data.data(), ends.data(), scales.data(), std::ssize(ends), 38, data[0] % 39, out, &is_odd},
      nullptr);
}

}  // namespace

extern "C" int __wrap_ferro_host_decode_runs(DecodeRunsArgs args, void* stream) {
  const Block data(args.data, args.data + args.segments[args.segment_count].offset);
  Block values(args.count * ferro_host::width_of(args.out.storage)), bits(8 * data.size());
  DecodeRunsArgs exact = args;
  exact.data = data.data();
  exact.out.values = values.data();
  ferro_fuzz_decode_runs(exact, stream);
  ferro_fuzz_spread_bits({data.data(), std::ssize(bits), bits.data()}, stream);
  fuzz_decimals(data);
  return ferro_fuzz_decode_runs(args, stream);
}
