// Digests and encodings.
#pragma once

#include "expr/codec/charsets.cuh"
#include "expr/codec/digests.cuh"
#include "expr/codec/radix.cuh"
#include "expr/codec/url.cuh"
#include "expr/primitive.cuh"

namespace FERRO_NAMESPACE {

FERRO_PRIMITIVE(Md5, Bytes message, TextHeap& heap) { return codec::md5(message, heap); }

FERRO_PRIMITIVE(Sha1, Bytes message, TextHeap& heap) { return codec::sha1(message, heap); }

FERRO_PRIMITIVE(Crc32, Bytes message) { return codec::crc32(message); }

FERRO_PRIMITIVE(Sha2, Bytes message, int32_t bits, TextHeap& heap) {
  if (bits == 0) bits = 256;
  if (bits == 224 || bits == 256) return codec::sha2<uint32_t>(message, bits / 8, heap);
  if (bits == 384 || bits == 512) return codec::sha2<uint64_t>(message, bits / 8, heap);
  return Result::null();
}

FERRO_PRIMITIVE(Base64, Bytes value, bool breaks_lines, TextHeap& heap) {
  return text::checked(codec::base64(value, breaks_lines, heap));
}

FERRO_PRIMITIVE(Unbase64, Bytes text, bool is_strict, TextHeap& heap) {
  return text::checked(codec::unbase64(text, is_strict, heap));
}

FERRO_PRIMITIVE(Unhex, Bytes text, TextHeap& heap) {
  return text::checked(codec::unhex(text, heap));
}

FERRO_PRIMITIVE(UrlEncode, Bytes valid, TextHeap& heap) {
  return text::checked(codec::url_encode(valid, heap));
}

FERRO_PRIMITIVE(UrlDecode, Bytes valid, Bytes zeros, TextHeap& heap) {
  return text::checked(codec::url_decode(valid, zeros, heap));
}

FERRO_PRIMITIVE(ParseUrl, Bytes valid, codec::UrlPart part, bool is_strict, bool fatal_fails) {
  return codec::parse_url(valid, part, is_strict, fatal_fails);
}

FERRO_PRIMITIVE(Encode, Bytes valid, codec::Charset charset, TextHeap& heap) {
  return text::checked(codec::encode(valid, charset, heap));
}

FERRO_PRIMITIVE(Decode, Bytes value, codec::Charset charset, TextHeap& heap) {
  return text::checked(codec::decode(value, charset, heap));
}

}  // namespace FERRO_NAMESPACE
