// MD5 (RFC 1321), SHA-1 and SHA-2 (FIPS 180-4), and CRC-32.
#pragma once

#include "expr/text/writer.cuh"

// Rounds with constant indices let the GPU keep a block in registers.
#ifdef __CUDACC__
#define FERRO_UNROLL_ROUNDS _Pragma("unroll")
#else
#define FERRO_UNROLL_ROUNDS
#endif

namespace FERRO_NAMESPACE::codec {

// The fractions of the sines of 1 to 64.
FERRO_TABLE uint32_t kSines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

// The fractions of the square roots and of the cube roots of the first primes.
FERRO_TABLE uint64_t kSquareRoots[16] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
    0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
    0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
};
FERRO_TABLE uint64_t kCubeRoots[80] = {
    0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
    0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
    0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
    0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
    0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
    0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
    0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
    0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
    0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
    0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
    0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
    0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
    0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
    0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
    0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
    0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
    0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
    0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
    0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
    0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

enum class Endian { Little, Big };

template <class Word>
FERRO_INLINE Word rotate_right(Word word, int bits) {
  return word >> bits | word << (8 * sizeof(Word) - bits);
}

template <class Word, Endian kOrder>
FERRO_INLINE int shift_of_byte(int index) {
  return 8 * (kOrder == Endian::Little ? index : sizeof(Word) - 1 - index);
}

// Calls `compress(Word (&)[16])` for each block of the message, a one bit, zeros and its size.
template <class Word, Endian kOrder, class Compress>
FERRO_INLINE void each_block(Bytes message, Compress compress) {
  constexpr int kWord = sizeof(Word);
  for (int64_t at = 0; at <= message.size + 2 * kWord;) {
    Word block[16];
    FERRO_UNROLL_ROUNDS
    for (int i = 0; i < 16; ++i) {
      block[i] = 0;
      for (int k = 0; k < kWord; ++k, ++at) {
        const Word byte = at < message.size ? message.data[at] : at == message.size ? 0x80 : 0;
        block[i] |= byte << shift_of_byte<Word, kOrder>(k);
      }
    }
    if (at > message.size + 2 * kWord) {
      const uint64_t bits = 8 * message.size;
      block[kOrder == Endian::Little ? 14 : 15] = bits;
      block[kOrder == Endian::Little ? 15 : 14] = kWord == 4 ? bits >> 32 : 0;
    }
    compress(block);
  }
}

// The first `size` bytes of a state, in lower case.
template <Endian kOrder, class Word>
FERRO_INLINE Bytes hex_of_state(const Word* state, int size, TextHeap& heap) {
  uint8_t* const hex = heap.allocate(2 * size);
  if (hex == nullptr) return {};
  text::fill(hex, 2 * size, [&](int i) {
    const int shift = shift_of_byte<Word, kOrder>(i / 2 % sizeof(Word)) + (i % 2 == 0 ? 4 : 0);
    const int digit = state[i / 2 / sizeof(Word)] >> shift & 15;
    return digit < 10 ? '0' + digit : 'a' + digit - 10;
  });
  return {hex, 2 * size};
}

FERRO_NOINLINE Bytes md5(Bytes message, TextHeap& heap) {
  uint32_t state[4] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
  each_block<uint32_t, Endian::Little>(message, [&](const uint32_t* block) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    FERRO_UNROLL_ROUNDS
    for (int i = 0; i < 64; ++i) {
      const uint32_t mixed = i < 16   ? ((b & c) | (~b & d)) + block[i % 16]
                             : i < 32 ? ((d & b) | (~d & c)) + block[(5 * i + 1) % 16]
                             : i < 48 ? (b ^ c ^ d) + block[(3 * i + 5) % 16]
                                      : (c ^ (b | ~d)) + block[7 * i % 16];
      // The four rotations of each round, from the lowest byte up.
      const uint32_t rotations = i < 16   ? 0x16110c07
                                 : i < 32 ? 0x140e0905
                                 : i < 48 ? 0x17100b04
                                          : 0x150f0a06;
      const int left = rotations >> 8 * (i % 4) & 0xff;
      const uint32_t next = b + rotate_right(a + mixed + kSines[i], 32 - left);
      a = d, d = c, c = b, b = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
  });
  return hex_of_state<Endian::Little>(state, 16, heap);
}

FERRO_NOINLINE Bytes sha1(Bytes message, TextHeap& heap) {
  uint32_t state[5] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  each_block<uint32_t, Endian::Big>(message, [&](uint32_t* block) {
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
    FERRO_UNROLL_ROUNDS
    for (int i = 0; i < 80; ++i) {
      uint32_t& word = block[i % 16];
      if (i >= 16) {
        word ^= block[(i - 3) % 16] ^ block[(i - 8) % 16] ^ block[(i - 14) % 16];
        word = rotate_right(word, 31);
      }
      const uint32_t mixed = i < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                             : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                             : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                                      : (b ^ c ^ d) + 0xca62c1d6;
      const uint32_t next = rotate_right(a, 27) + mixed + e + word;
      e = d, d = c, c = rotate_right(b, 2), b = a, a = next;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
  });
  return hex_of_state<Endian::Big>(state, 20, heap);
}

// The standard's four sigma functions: the two capital ones, and then the two small ones.
template <int kWhich, class Word>
FERRO_INLINE Word sigma(Word word) {
  constexpr int kNarrow[4][3] = {{2, 13, 22}, {6, 11, 25}, {7, 18, 3}, {17, 19, 10}};
  constexpr int kWide[4][3] = {{28, 34, 39}, {14, 18, 41}, {1, 8, 7}, {19, 61, 6}};
  const int* const bits = sizeof(Word) == 4 ? kNarrow[kWhich] : kWide[kWhich];
  return rotate_right(word, bits[0]) ^ rotate_right(word, bits[1]) ^
         (kWhich < 2 ? rotate_right(word, bits[2]) : word >> bits[2]);
}

// SHA-224 and SHA-256 with 32-bit words, SHA-384 and SHA-512 with 64-bit ones.
template <class Word>
FERRO_NOINLINE Bytes sha2(Bytes message, int size, TextHeap& heap) {
  constexpr int kUnusedBits = 64 - 8 * sizeof(Word), kRounds = sizeof(Word) == 4 ? 64 : 80;
  Word state[8];
  for (int i = 0; i < 8; ++i) {
    state[i] = size == sizeof state ? kSquareRoots[i] >> kUnusedBits : kSquareRoots[8 + i];
  }
  each_block<Word, Endian::Big>(message, [&](Word* block) {
    Word a = state[0], b = state[1], c = state[2], d = state[3];
    Word e = state[4], f = state[5], g = state[6], h = state[7];
    for (int first = 0; first < kRounds; first += 16) {
      FERRO_UNROLL_ROUNDS
      for (int i = 0; i < 16; ++i) {
        if (first > 0) {
          block[i] +=
              sigma<2>(block[(i + 1) % 16]) + block[(i + 9) % 16] + sigma<3>(block[(i + 14) % 16]);
        }
        const Word constant = kCubeRoots[first + i] >> kUnusedBits;
        const Word sum = h + sigma<1>(e) + ((e & f) | (~e & g)) + constant + block[i];
        const Word next = sum + sigma<0>(a) + ((a & b) | (a & c) | (b & c));
        h = g, g = f, f = e, e = d + sum, d = c, c = b, b = a, a = next;
      }
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
  });
  return hex_of_state<Endian::Big>(state, size, heap);
}

FERRO_NOINLINE uint32_t crc32(Bytes message) {
  uint32_t remainder = ~0u;
  for (int64_t i = 0; i < message.size; ++i) {
    remainder ^= message.data[i];
    for (int bit = 0; bit < 8; ++bit) remainder = remainder >> 1 ^ (remainder & 1) * 0xedb88320;
  }
  return ~remainder;
}

}  // namespace FERRO_NAMESPACE::codec
