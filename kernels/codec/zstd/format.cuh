// What Zstandard's decoder and encoder share of RFC 8878.
//
// A block is its *literals*, in a Huffman code, and its *sequences*: take so many literals, then
// repeat so many bytes from that far back. Each of those three *fields* is a symbol, in a finite
// state entropy (FSE) code, and some extra bits.
#pragma once

#include "codec/cursor.cuh"

namespace FERRO_NAMESPACE::zstd {

enum class BlockKind { Raw, Run, Compressed };
enum class LiteralsKind { Raw, Run, Coded, CodedAsBefore };
enum class TableKind { Predefined, OneSymbol, Described, AsBefore };

enum Field { kLiterals, kOffset, kMatch, kFields };

constexpr int kMostSymbols = 53, kLeastAccuracy = 5, kMostAccuracy = 9;
constexpr int kMostStates = 1 << kMostAccuracy;
// A literal's *weight* is 0 if it has no code, and is one more for each bit that its code is
// shorter. The weights are themselves in an FSE code.
constexpr int kMostCodeBits = 11, kWeightSymbols = kMostCodeBits + 1, kWeightAccuracy = 6;
// The offsets up to this one name a recent distance.
constexpr uint32_t kRecentOffsets = 3;

// The least length of each symbol, and then the end of the last.
FERRO_TABLE uint32_t kLiteralsBases[] = {
    0,   1,   2,   3,    4,    5,    6,    7,     8,     9,     10,    11, 12,
    13,  14,  15,  16,   18,   20,   22,   24,    28,    32,    40,    48, 64,
    128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072};
FERRO_TABLE uint32_t kMatchBases[] = {
    3,  4,  5,  6,  7,  8,  9,  10,  11,  12,  13,   14,   15,   16,   17,    18,    19,    20,
    21, 22, 23, 24, 25, 26, 27, 28,  29,  30,  31,   32,   33,   34,   35,    37,    39,    41,
    43, 47, 51, 59, 67, 83, 99, 131, 259, 515, 1027, 2051, 4099, 8195, 16387, 32771, 65539, 131075};

FERRO_INLINE int symbols_of(int field) { return field == kOffset ? 31 : field == kMatch ? 53 : 36; }
FERRO_INLINE int most_accuracy_of(int field) { return kMostAccuracy - (field == kOffset); }

FERRO_INLINE uint32_t base_of(int field, int symbol) {
  if (field == kOffset) return 1u << symbol;
  return (field == kMatch ? kMatchBases : kLiteralsBases)[symbol];
}

FERRO_INLINE int extra_bits_of(int field, int symbol) {
  return highest_bit(base_of(field, symbol + 1) - base_of(field, symbol));
}

// An FSE code: how many of its `1 << accuracy` states each symbol has. A share of -1 is one state.
struct Shares {
  const int16_t* of;
  int symbols;
  int accuracy;
};

// Calls `visit(state, symbol, number)` on some lane for each state. Those of a symbol are numbered
// upwards from its share. `owners` is room for a byte for each state.
template <class Visit>
FERRO_INLINE void for_each_state(Shares shares, uint8_t* owners, Visit visit) {
  const int states = 1 << shares.accuracy, step = states / 2 + states / 8 + 3;
  warp_sync();
  if (lane() == 0) {
    int common = states, at = 0;
    for (int symbol = 0; symbol < shares.symbols; ++symbol) {
      if (shares.of[symbol] < 0) owners[--common] = symbol;
    }
    for (int symbol = 0; symbol < shares.symbols; ++symbol) {
      for (int left = shares.of[symbol]; left > 0; --left) {
        owners[at] = symbol;
        do at = (at + step) & (states - 1);
        while (at >= common);
      }
    }
  }
  warp_sync();
  for (int symbol = lane(); symbol < shares.symbols; symbol += kWarpWidth) {
    int number = abs(shares.of[symbol]);
    for (int state = 0, end = 2 * number; number < end; ++state) {
      if (owners[state] == symbol) visit(state, symbol, number++);
    }
  }
  warp_sync();
}

// In a code's description, the next share plus one is at most `most`. It takes `bits`, or one fewer
// if it is below `short_values`.
struct ShareField {
  int bits;
  int short_values;

  FERRO_INLINE explicit ShareField(int most)
      : bits(highest_bit(most) + 1), short_values((1 << bits) - 1 - most) {}

  FERRO_INLINE int half() const { return 1 << (bits - 1); }
};

// Calls `visit(literal, first, count)` for each literal that has a code. That is the start of
// `count` numbers of `code_bits` bits, from `first` on.
template <class Visit>
FERRO_INLINE void for_each_code(const uint8_t* weights, int literals, int code_bits, Visit visit) {
  for (int weight = 1, first = 0; weight <= code_bits; ++weight) {
    for (int base = 0; base < literals; base += kWarpWidth) {
      const int literal = base + lane(), count = 1 << (weight - 1);
      const bool has_it = literal < literals && weights[literal] == weight;
      const uint32_t holders = warp_ballot(has_it);
      if (has_it) visit(literal, first + count * count_ones(holders & low_bits(lane())), count);
      first += count * count_ones(holders);
    }
  }
  warp_sync();
}

}  // namespace FERRO_NAMESPACE::zstd
