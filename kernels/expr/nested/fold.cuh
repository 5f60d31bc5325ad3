// A fold whose value is text or nested. Without these, it would keep the value of every step.
#pragma once

#include "expr/primitive.cuh"
#include "expr/text/writer.cuh"

namespace FERRO_NAMESPACE {

// A failure that is caught skips the end of a fold. Its room has then served whatever came next,
// and so is not used again.
FERRO_INLINE FoldRoom* resume_fold(Bytes fold, RowState& row) {
  auto* const room = reinterpret_cast<FoldRoom*>(const_cast<uint8_t*>(fold.data));
  if (row.room != room) room->inner = nullptr;
  return row.room = room;
}

FERRO_PRIMITIVE(BeginFold, TextHeap& heap) {
  RowState& row = *heap.row;
  FoldRoom*& room = row.room != nullptr ? row.room->inner : row.outermost;
  if (room == nullptr) {
    room = reinterpret_cast<FoldRoom*>(heap.take(sizeof(FoldRoom)));
    if (room == nullptr) return Result::null();
    *room = {.outer = row.room};
  }
  room->halves[0].used = room->halves[1].used = 0;
  row.room = room;
  return Bytes{reinterpret_cast<uint8_t*>(room), 0};
}

FERRO_PRIMITIVE(EndStep, Bytes fold, Bytes before, Bytes after, const Call& call, TextHeap& heap) {
  FoldRoom* const room = resume_fold(fold, *heap.row);
  const bool lies_in_before =
      !call.is_null(1) && after.data >= before.data && after.data < before.data + before.size;
  if (!lies_in_before) room->current ^= 1;
  room->halves[room->current].used = 0;
  return call.is_null(2) ? Result::null() : after;
}

FERRO_PRIMITIVE(EndFold, Bytes fold, Bytes value, const Call& call, TextHeap& heap) {
  heap.row->room = resume_fold(fold, *heap.row)->outer;
  if (call.is_null(1)) return Result::null();
  uint8_t* const copy = heap.allocate(value.size);
  if (!heap.full) text::copy_bytes(copy, value);
  return Bytes{copy, value.size};
}

}  // namespace FERRO_NAMESPACE
