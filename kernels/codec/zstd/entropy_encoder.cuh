// Making and writing Zstandard's FSE and Huffman codes.
#pragma once

#include "codec/zstd/format.cuh"

namespace FERRO_NAMESPACE::zstd {

// Sets bits in words that start as zero. All lanes have the same `size`.
struct BitWriter {
  uint32_t* words;
  int size = 0;

  // For one lane.
  FERRO_INLINE void set(int bit, uint32_t value) const {
    const uint64_t wide = uint64_t{value} << bit % 32;
    if (static_cast<uint32_t>(wide) != 0) atomic_or(words + bit / 32, wide);
    if (wide >> 32 != 0) atomic_or(words + bit / 32 + 1, wide >> 32);
  }

  // Gives each lane the start of as many bits as it asks for, in the order of the lanes.
  FERRO_INLINE int reserve_each(int bits) {
    const int end = size + warp_inclusive_sum(bits);
    size = warp_shuffle(end, kWarpWidth - 1);
    return end - bits;
  }

  // The rest take the same values on all lanes.
  FERRO_INLINE int reserve(int bits) { return (size += bits) - bits; }
  FERRO_INLINE void fill_in(int bit, uint32_t value) const { set(bit, lane() == 0 ? value : 0); }
  FERRO_INLINE void put(uint32_t value, int bits) { fill_in(reserve(bits), value); }
  FERRO_INLINE void end_byte() { size = (size + 7) & ~7; }
  FERRO_INLINE int bytes_since(int bit) const { return (size - bit) / 8; }

  // Ends bits that will be read backwards.
  FERRO_INLINE void mark() {
    put(1, 1);
    end_byte();
  }

  FERRO_INLINE void put_bytes(const uint8_t* bytes, int count) {
    for (int i = 4 * lane(); i < count; i += 4 * kWarpWidth) {
      set(size + 8 * i, load32(bytes + i) & low_bits(8 * (count - i)));
    }
    size += 8 * count;
  }
};

// Sets `counts[symbol]` to how often `symbol_at` gives it.
template <class SymbolAt>
FERRO_INLINE void count_symbols(int32_t* counts, int symbols, int total, SymbolAt symbol_at) {
  warp_sync();
  warp_fill(counts, symbols, 0);
  warp_sync();
  for (int i = lane(); i < total; i += kWarpWidth) atomic_add(counts + symbol_at(i), 1);
  warp_sync();
}

// The number below 256 with the highest score, which is below `1 << 23`. Gives -1 if all are 0.
template <class Score>
FERRO_INLINE int best_of(int count, Score score) {
  int best = 0;
  for (int i = lane(); i < count; i += kWarpWidth) best = greater(best, score(i) << 8 | i);
  best = -warp_min(-best);
  warp_sync();
  return best < 256 ? -1 : best & 255;
}

struct FseCode {
  int16_t shares[kMostSymbols];
  // A symbol's state of some number is `states[offsets[symbol] + number]`.
  int16_t offsets[kMostSymbols];
  uint16_t states[kMostStates];
};

// Symbols are added from last to first. A state here has `1 << accuracy` added to it.
class FseWriter {
 public:
  // What `add` needs of a symbol.
  struct Symbol {
    int share;
    int offset;
  };

  FERRO_INLINE FseWriter() {}

  // Makes a code of at least two symbols for these counts.
  FERRO_INLINE FseWriter(const int32_t* counts, int symbols, int total, int accuracy, FseCode& code,
                         uint8_t* owners)
      : code_(&code), accuracy_(accuracy) {
    int missing = 0;
    for (int symbol = lane(); symbol < symbols; symbol += kWarpWidth) {
      const int count = counts[symbol], fair = ((count << accuracy) + total / 2) / total;
      missing -= code.shares[symbol] = greater<int>(fair, count > 0 || symbol < 2);
    }
    warp_sync();
    for (missing = warp_total(missing) + (1 << accuracy); missing != 0;) {
      const int largest = best_of(symbols, [&](int symbol) { return code.shares[symbol]; });
      const int change = missing > 0 ? 1 : -1;
      if (lane() == 0) code.shares[largest] += change;
      missing -= change;
      warp_sync();
    }
    for (int symbol = 0, first = 0; symbol < symbols; first += code.shares[symbol++]) {
      if (lane() == 0) code.offsets[symbol] = first - code.shares[symbol];
    }
    for_each_state({code.shares, symbols, accuracy}, owners,
                   [&](int state, int symbol, int number) {
                     code.states[code.offsets[symbol] + number] = (1 << accuracy) + state;
                   });
  }

  FERRO_INLINE void describe(BitWriter& out) const {
    out.put(accuracy_ - kLeastAccuracy, 4);
    for (int symbol = 0, left = 1 << accuracy_; left > 0;) {
      const ShareField field(left + 1);
      const int share = code_->shares[symbol++], value = share + 1;
      out.put(value < field.half() ? value : value + field.short_values,
              field.bits - (value < field.short_values));
      left -= share;
      for (int zeros = share == 0 ? 3 : 0; zeros == 3; out.put(zeros, 2)) {
        for (zeros = 0; zeros < 3 && code_->shares[symbol] == 0; ++zeros) ++symbol;
      }
    }
    out.end_byte();
  }

  FERRO_INLINE Symbol find(int symbol) const {
    return {code_->shares[symbol], code_->offsets[symbol]};
  }

  // Gives how many low bits of `state()`, as it was, lead to that state from this symbol's.
  FERRO_INLINE int add(Symbol symbol) {
    int bits = 0, number = symbol.share;
    if (state_ != 0) {
      bits = accuracy_ - highest_bit(symbol.share);
      bits -= state_ >> bits < symbol.share;
      number = state_ >> bits;
    }
    state_ = code_->states[symbol.offset + number];
    return bits;
  }

  FERRO_INLINE int state() const { return state_; }
  FERRO_INLINE void finish(BitWriter& out) const { out.put(state_ - (1 << accuracy_), accuracy_); }

 private:
  const FseCode* code_ = nullptr;
  int accuracy_ = 0;
  int state_ = 0;
};

// Gives the literals weights for a complete code, of which there must be two. Each starts with the
// weight that it deserves, rounded down; then the one that gains most takes what room is left.
FERRO_INLINE void weigh_literals(const int32_t* counts, int total, uint8_t* weights) {
  const auto room_of = [&](int literal) { return 1 << weights[literal] >> 1; };
  int left = 0;
  for (int literal = lane(); literal < 256; literal += kWarpWidth) {
    const int count = counts[literal];
    weights[literal] = count == 0 ? 0 : highest_bit((count << kMostCodeBits) / total | 1) + 1;
    left -= room_of(literal);
  }
  warp_sync();
  for (left = warp_total(left) + (1 << kMostCodeBits); left != 0;) {
    const bool is_over = left < 0;
    const int chosen = best_of(256, [&](int literal) {
      const int room = room_of(literal), gain = counts[literal] << 5 >> weights[literal];
      if (is_over) return room > 1 ? (1 << 22) - gain : 0;
      return room > 0 && room <= left ? 1 + gain : 0;
    });
    left += is_over ? room_of(chosen) / 2 : -room_of(chosen);
    warp_sync();
    if (lane() == 0) weights[chosen] += is_over ? -1 : 1;
    warp_sync();
  }
}

}  // namespace FERRO_NAMESPACE::zstd
