// Decompression, and plain copies of pages.
#include "codec/snappy_decoder.cuh"
#include "codec/zstd/decoder.cuh"
#include "parquet/input.cuh"

namespace FERRO_NAMESPACE {

FERRO_LAUNCHER(unpack_pages, UnpackPages) {
  return for_each_warp(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const Transfer it = args.transfers[i];
    if (!it.is_compressed) {
      warp_copy(it.to, it.from, it.to_size);
    } else if (!snappy::decompress({it.from, it.from_size}, it.to, it.to_size)) {
      report(args.status, it.group, Fault::BadCompression);
    }
  });
}

FERRO_LAUNCHER(unpack_zstd_pages, UnpackZstdPages) {
  static_assert(sizeof(zstd::Tables) <= kZstdTableBytes);
  return for_each_warp(stream, args.count, [=] FERRO_DEVICE(int64_t i) {
    const Transfer it = args.transfers[i];
    auto* const tables = reinterpret_cast<zstd::Tables*>(args.tables + i * kZstdTableBytes);
    if (!zstd::Decoder(*tables, it.to, it.to_size).frame({it.from, it.from_size})) {
      report(args.status, it.group, Fault::BadCompression);
    }
  });
}

}  // namespace FERRO_NAMESPACE
