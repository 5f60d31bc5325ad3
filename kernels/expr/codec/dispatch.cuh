// Digests and encodings.
#pragma once

#include "expr/call.cuh"
#include "expr/codec/charsets.cuh"
#include "expr/codec/digests.cuh"
#include "expr/codec/radix.cuh"
#include "expr/codec/url.cuh"
#include "expr/text/opcodes.h"

namespace FERRO_NAMESPACE {
namespace codec {

FERRO_INLINE Result call_sha2(Bytes message, int32_t bits, TextHeap& heap) {
  if (bits == 0) bits = 256;
  if (bits == 224 || bits == 256) return sha2<uint32_t>(message, bits / 8, heap);
  if (bits == 384 || bits == 512) return sha2<uint64_t>(message, bits / 8, heap);
  return Result::null();
}

}  // namespace codec

FERRO_NOINLINE Result call_codec(TextOpcode opcode, const Call& call, TextHeap& heap) {
  const Bytes input = call[0].bytes;
  switch (opcode) {
    case TextOpcode::Md5:
      return codec::md5(input, heap);
    case TextOpcode::Sha1:
      return codec::sha1(input, heap);
    case TextOpcode::Sha2:
      return codec::call_sha2(input, call[1].int32(), heap);
    case TextOpcode::Crc32:
      return codec::crc32(input);
    case TextOpcode::Base64:
      return text::checked(codec::base64(input, call[1].int32(), heap));
    case TextOpcode::Unbase64:
      return text::checked(codec::unbase64(input, call[1].int32(), heap));
    case TextOpcode::Unhex:
      return text::checked(codec::unhex(input, heap));
    case TextOpcode::UrlEncode:
      return text::checked(codec::url_encode(input, heap));
    case TextOpcode::UrlDecode:
      return text::checked(codec::url_decode(input, call[1].bytes, heap));
    case TextOpcode::ParseUrl:
      return codec::parse_url(input, codec::UrlPart{call[1].int32()}, call[2].int32());
    case TextOpcode::Encode:
      return text::checked(codec::encode(input, codec::Charset{call[1].int32()}, heap));
    default:
      return text::checked(codec::decode(input, codec::Charset{call[1].int32()}, heap));
  }
}

}  // namespace FERRO_NAMESPACE
