// Reading Zstandard's FSE and Huffman codes. A function that gives false has met damage.
#pragma once

#include "codec/zstd/format.cuh"

namespace FERRO_NAMESPACE::zstd {

// Bits that are read from the end, where a set one marks the first. Before their start all are 0.
struct BackwardBits {
  const uint8_t* data;
  // Negative once too many have been taken, or if there is no mark.
  int left;

  static FERRO_INLINE BackwardBits of(const Cursor& in) {
    const int last = in.ok && in.left > 0 ? in.at[in.left - 1] : 0;
    return {in.at, last == 0 ? -1 : 8 * static_cast<int>(in.left - 1) + highest_bit(last)};
  }

  FERRO_INLINE uint32_t word_at(int bit) const {
    return uint64_t{load_bits(data, greater(bit, 0))} << lesser(greater(-bit, 0), 32);
  }

  FERRO_INLINE uint32_t take(int count) { return word_at(left -= count) & low_bits(count); }
  FERRO_INLINE uint64_t next_64() const {
    return uint64_t{word_at(left - 32)} << 32 | word_at(left - 64);
  }
};

// An entry of an FSE table. The next state is `base`, plus so many `bits` of the input.
struct State {
  uint32_t packed;

  static FERRO_INLINE State of(int symbol, int extra_bits, int number, int accuracy) {
    const uint32_t bits = accuracy - highest_bit(number), base = (number << bits) - (1 << accuracy);
    return {base << 20 | bits << 16 | extra_bits << 8 | symbol};
  }

  FERRO_INLINE int symbol() const { return packed & 0xff; }
  FERRO_INLINE int extra_bits() const { return packed >> 8 & 0xff; }
  FERRO_INLINE int bits() const { return packed >> 16 & 0xf; }
  FERRO_INLINE int base() const { return packed >> 20; }
};

// One warp's working memory.
struct Tables {
  State states[kFields][kMostStates];
  State weight_states[1 << kWeightAccuracy];
  // By the next bits of the input: a literal, and above it the bits of its code.
  uint16_t literals[1 << kMostCodeBits];
  int16_t shares[kMostSymbols];
  uint8_t owners[kMostStates];
  uint8_t weights[256];
};

// `shares` comes with the most symbols and accuracy, and is left with those of the description.
FERRO_INLINE bool read_shares(Cursor& in, Tables& tables, Shares& shares) {
  int bit = 0;
  const auto peek = [&] { return bit < 8 * in.left ? load_bits(in.at, bit) : 0; };
  const int accuracy = kLeastAccuracy + (peek() & 15);
  if (accuracy > shares.accuracy) return false;
  bit += 4;
  warp_sync();
  warp_fill<int16_t>(tables.shares, kMostSymbols, 0);
  warp_sync();
  int symbol = 0;
  for (int left = 1 << accuracy; left > 0;) {
    if (symbol >= shares.symbols) return false;
    const ShareField field(left + 1);
    const int value = peek() & low_bits(field.bits), low = value & (field.half() - 1);
    const bool is_short = low < field.short_values;
    const int share = (is_short || value == low ? low : value - field.short_values) - 1;
    bit += field.bits - is_short;
    if (lane() == 0) tables.shares[symbol] = share;
    ++symbol;
    left -= abs(share);
    for (int zeros = share == 0 ? 3 : 0; zeros == 3; bit += 2) symbol += zeros = peek() & 3;
  }
  shares = {tables.shares, symbol, accuracy};
  in.take((bit + 7) / 8);
  return in.ok;
}

// Two states take turns, until the bits run out. Gives the count of the weights, or 0.
FERRO_INLINE int read_coded_weights(Cursor in, Tables& tables) {
  Shares shares{nullptr, kWeightSymbols, kWeightAccuracy};
  if (!read_shares(in, tables, shares)) return 0;
  State* const states = tables.weight_states;
  for_each_state(shares, tables.owners, [&](int state, int symbol, int number) {
    states[state] = State::of(symbol, 0, number, shares.accuracy);
  });
  BackwardBits bits = BackwardBits::of(in);
  State now = states[bits.take(shares.accuracy)], other = states[bits.take(shares.accuracy)];
  for (int count = 0; bits.left >= 0 && count < 254; ++count) {
    if (lane() == 0) {
      tables.weights[count] = now.symbol();
      tables.weights[count + 1] = other.symbol();
    }
    const State next = states[now.base() + bits.take(now.bits())];
    if (bits.left < 0) return count + 2;
    now = other;
    other = next;
  }
  return 0;
}

// Fills `tables.literals`, and gives the bits of the longest code, or 0.
FERRO_INLINE int read_literals_code(Cursor& in, Tables& tables) {
  const int header = in.number(1);
  int count = header - 127;
  const Cursor stored = in.split(count > 0 ? (count + 1) / 2 : header);
  if (!in.ok) return 0;
  for (int i = lane(); i < count; i += kWarpWidth) {
    tables.weights[i] = stored.at[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15;
  }
  if (count <= 0) count = read_coded_weights(stored, tables);
  warp_sync();
  int total = 0, longest = 0;
  for (int i = lane(); i < count; i += kWarpWidth) {
    total += 1 << tables.weights[i] >> 1;
    longest += tables.weights[i] == 1;
  }
  total = warp_total(total);
  // The last literal's weight is what completes the code.
  const int code_bits = highest_bit(total) + 1, rest = (1 << code_bits) - total;
  if (warp_total(longest) == 0 || code_bits > kMostCodeBits || count_ones(rest) != 1) return 0;
  if (lane() == 0) tables.weights[count] = highest_bit(rest) + 1;
  warp_sync();
  for_each_code(tables.weights, count + 1, code_bits, [&](int literal, int first, int numbers) {
    const uint16_t entry = (code_bits - highest_bit(numbers)) << 8 | literal;
    for (int i = 0; i < numbers; ++i) tables.literals[first + i] = entry;
  });
  return code_bits;
}

// On one lane.
FERRO_INLINE bool decode_stream(BackwardBits in, const uint16_t* code, int code_bits, uint8_t* out,
                                int count) {
  constexpr int kAtOnce = 64 / kMostCodeBits;
  for (int done = 0; done < count; done += kAtOnce) {
    uint64_t bits = in.next_64();
    for (int i = 0; i < kAtOnce && done + i < count; ++i) {
      const int entry = code[bits >> (64 - code_bits)];
      out[done + i] = entry;
      bits <<= entry >> 8;
      in.left -= entry >> 8;
    }
  }
  return in.left == 0;
}

// A lane takes each stream. All but the last begin with their sizes, and have as many literals.
FERRO_INLINE bool decode_streams(Cursor in, int streams, const uint16_t* code, int code_bits,
                                 uint8_t* out, int count) {
  const uint8_t* const sizes = in.take(2 * (streams - 1));
  const int each = (count + streams - 1) / streams;
  if (!in.ok || count < (streams == 1 ? 1 : 6)) return false;
  bool is_sound = true;
  for (int own = lane(); own < streams; own += kWarpWidth) {
    const auto size_of = [&](int stream) { return load32(sizes + 2 * stream) & 0xffff; };
    Cursor rest = in;
    for (int earlier = 0; earlier < own; ++earlier) rest.take(size_of(earlier));
    const Cursor stream = rest.split(own + 1 < streams ? size_of(own) : rest.left);
    is_sound &= decode_stream(BackwardBits::of(stream), code, code_bits, out + own * each,
                              lesser(each, count - own * each));
  }
  return warp_ballot(!is_sound) == 0;
}

}  // namespace FERRO_NAMESPACE::zstd
