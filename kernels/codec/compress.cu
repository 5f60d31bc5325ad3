#include "codec/snappy_encoder.cuh"
#include "codec/zstd/encoder.cuh"

namespace FERRO_NAMESPACE {

template <class Workspace, int64_t kWorkspaceBytes>
int compress_blocks(const CompressArgs& args, void* stream) {
  static_assert(sizeof(Workspace) <= kWorkspaceBytes);
  return for_each_warp(stream, args.warps, [=] FERRO_DEVICE(int64_t warp) {
    auto& space = *reinterpret_cast<Workspace*>(args.workspaces + warp * kWorkspaceBytes);
    for (int64_t i = warp; i < args.count; i += args.warps) {
      const Bytes draft = compress(args.blocks[i], space);
      int64_t start = 0;
      if (lane() == 0) {
        start = args.places[2 * i] = atomic_add(args.used, draft.size);
        args.places[2 * i + 1] = start + draft.size;
      }
      warp_sync();
      warp_copy(args.output + warp_shuffle(start, 0), draft.data, draft.size);
      warp_sync();
    }
  });
}

FERRO_LAUNCHER(compress, CompressArgs) {
  return args.is_zstd ? compress_blocks<zstd::Workspace, kZstdWorkspaceBytes>(args, stream)
                      : compress_blocks<snappy::Workspace, kSnappyWorkspaceBytes>(args, stream);
}

}  // namespace FERRO_NAMESPACE
