// What Rust needs of the CUDA runtime, and the host's stand-ins for it.
#pragma once

#include "common/types.h"

struct DeviceInfo {
  char name[256];
  size_t free_bytes;
  size_t total_bytes;
  int32_t capability;  // 90 for sm_90
};

// Creates the context, and checks that the library has code for the GPU.
struct OpenDeviceArgs {
  int32_t gpu;
  DeviceInfo* info;
};
FERRO_LAUNCHER(open_device, OpenDeviceArgs);

// Makes the calling thread use this GPU.
struct SelectDeviceArgs {
  int32_t gpu;
};
FERRO_LAUNCHER(select_device, SelectDeviceArgs);

// Opens an NVTX range on the calling thread or, if `name` is null, closes the innermost.
struct RangeArgs {
  const uint8_t* name;
  size_t size;
};
FERRO_LAUNCHER(range, RangeArgs);

struct DescribeErrorArgs {
  int32_t code;
  const char** text;
};
FERRO_LAUNCHER(describe_error, DescribeErrorArgs);

enum class Memory : uint8_t {
  Device,
  Pinned,
  // Device memory whose allocation and release are ordered on the stream.
  StreamOrdered,
};

// Leaves `*address` null if there is not enough memory.
struct AllocateArgs {
  Memory memory;
  size_t bytes;
  void** address;
};
FERRO_LAUNCHER(allocate, AllocateArgs);

struct ReleaseArgs {
  Memory memory;
  size_t bytes;
  void* address;
};
FERRO_LAUNCHER(release, ReleaseArgs);

constexpr int32_t kIpcHandleBytes = 64;

// Writes the handle by which another process opens a whole allocation of `Memory::Device`.
struct ExportArgs {
  void* address;
  uint8_t* handle;
};
FERRO_LAUNCHER(export_memory, ExportArgs);

// Each end is device or pinned memory.
struct CopyArgs {
  void* to;
  const void* from;
  size_t bytes;
};
FERRO_LAUNCHER(copy, CopyArgs);

struct FillArgs {
  void* to;
  uint8_t byte;
  size_t bytes;
};
FERRO_LAUNCHER(fill, FillArgs);

struct SynchronizeArgs {
  bool every_stream;
};
FERRO_LAUNCHER(synchronize, SynchronizeArgs);

enum class EventStep : uint8_t {
  // Creates `*event` and records it on the stream.
  Record,
  // Sets `*reached`.
  Query,
  // Makes the stream's later work wait for it.
  Await,
  Destroy,
};

struct EventArgs {
  EventStep step;
  void** event;
  bool* reached;
};
FERRO_LAUNCHER(event, EventArgs);
