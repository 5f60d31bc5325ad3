// Zstandard compression of one block by one warp. The block refers to no other, and is not the last
// of its frame.
#pragma once

#include <initializer_list>

#include "codec/repeats.cuh"
#include "codec/zstd/entropy_encoder.cuh"
#include "common/search.cuh"

namespace FERRO_NAMESPACE::zstd {

// A shorter repeat costs more than its literals.
constexpr int kLeastMatch = 5;
// Fewer do not pay for the description of a code.
constexpr int kLeastCodedLiterals = 64;

struct alignas(8) FoundSequence {
  uint16_t literals;
  uint16_t match;
  uint32_t offset;

  FERRO_INLINE uint32_t operator[](int field) const {
    return field == kOffset ? offset : field == kMatch ? match : literals;
  }

  FERRO_INLINE int symbol(int field) const {
    if (field == kOffset) return highest_bit(offset);
    return partition_point(0, symbols_of(field),
                           [&](int it) { return base_of(field, it + 1) <= (*this)[field]; });
  }
};

// A sequence takes at most 42 bits for its first 5 bytes, and the codes' descriptions are short.
constexpr int draft_words(int block_bytes) { return (block_bytes + block_bytes / 16 + 1024) / 4; }

struct Workspace {
  RepeatTable table;
  FoundSequence sequences[kCodecBlockBytes / kLeastMatch];
  uint8_t literals[kCodecBlockBytes + kCodecPadding];
  uint32_t draft[draft_words(kCodecBlockBytes)];
  int32_t counts[256];
  // A literal's code, and above it the code's bits.
  uint16_t literal_codes[256];
  uint8_t weights[256];
  uint8_t owners[kMostStates];
  FseCode codes[kFields];
};

class Encoder {
 public:
  FERRO_INLINE Encoder(Bytes block, Workspace& space) : block_(block), space_(space) {}

  FERRO_INLINE Bytes compress() {
    find_sequences();
    begin_draft();
    if (!put_coded_literals()) {
      begin_draft();
      out_.put(static_cast<int>(LiteralsKind::Raw) | kLongSizes | literals_ << 4, 24);
      out_.put_bytes(space_.literals, literals_);
    }
    put_sequences();
    const bool is_smaller = out_.bytes_since(kHeaderBits) < block_.size;
    if (!is_smaller) {
      begin_draft();
      out_.put_bytes(block_.data, block_.size);
    }
    const BlockKind kind = is_smaller ? BlockKind::Compressed : BlockKind::Raw;
    out_.fill_in(0, static_cast<int>(kind) << 1 | out_.bytes_since(kHeaderBits) << 3);
    return {reinterpret_cast<const uint8_t*>(space_.draft), out_.bytes_since(0)};
  }

 private:
  static constexpr int kHeaderBits = 24, kLongSizes = 3 << 2, kSizeBits = 18;

  FERRO_INLINE void begin_draft() {
    warp_sync();
    warp_fill(space_.draft, draft_words(block_.size), 0u);
    warp_sync();
    out_ = {space_.draft, kHeaderBits};
  }

  FERRO_INLINE void find_sequences() {
    const auto keep = [&](Bytes literals) {
      warp_copy(space_.literals + literals_, literals.data, literals.size);
      literals_ += literals.size;
    };
    int latest = 0;
    const auto found = [&](Bytes literals, int distance, int length) {
      keep(literals);
      const uint32_t offset =
          distance == latest && literals.size > 0 ? 1 : distance + kRecentOffsets;
      if (lane() == 0) {
        space_.sequences[sequences_] = {static_cast<uint16_t>(literals.size),
                                        static_cast<uint16_t>(length), offset};
      }
      ++sequences_;
      latest = distance;
    };
    keep(find_repeats<kLeastMatch>(block_, space_.table, found));
  }

  // Gives false if a code would not pay, or cannot be described.
  FERRO_INLINE bool put_coded_literals() {
    if (literals_ < kLeastCodedLiterals) return false;
    const int32_t* const counts = space_.counts;
    count_symbols(space_.counts, 256, literals_, [&](int at) { return space_.literals[at]; });
    const int last = best_of(256, [&](int literal) { return counts[literal] > 0; });
    if (last < 2 || counts[last] == literals_) return false;
    weigh_literals(counts, literals_, space_.weights);
    const int coded_bits = make_literal_codes();

    const int header = out_.reserve(4 + 2 * kSizeBits), start = out_.size;
    if (!put_weights(last) || out_.size + coded_bits >= 8 * literals_) return false;
    const int sizes = out_.reserve(3 * 16), each = (literals_ + 3) / 4;
    for (int stream = 0; stream < 4; ++stream) {
      const int stream_start = out_.size;
      put_stream(stream * each, lesser((stream + 1) * each, literals_));
      if (stream < 3) out_.fill_in(sizes + 16 * stream, out_.bytes_since(stream_start));
    }
    out_.fill_in(header, static_cast<int>(LiteralsKind::Coded) | kLongSizes | literals_ << 4);
    out_.fill_in(header + 4 + kSizeBits, out_.bytes_since(start));
    return true;
  }

  // Gives the bits that all literals take. The longest code gets a weight of 1, as the format asks.
  FERRO_INLINE int make_literal_codes() {
    uint8_t* const weights = space_.weights;
    const int lightest = best_of(256, [&](int it) { return weights[it] ? 16 - weights[it] : 0; });
    const int spare = weights[lightest] - 1, code_bits = kMostCodeBits - spare;
    warp_sync();
    for (int it = lane(); it < 256; it += kWarpWidth) weights[it] = greater(weights[it] - spare, 0);
    warp_sync();
    int total = 0;
    for_each_code(weights, 256, code_bits, [&](int literal, int first, int numbers) {
      const int bits = code_bits - highest_bit(numbers);
      space_.literal_codes[literal] = bits << kMostCodeBits | first / numbers;
      total += bits * space_.counts[literal];
    });
    return warp_total(total);
  }

  // Those of the literals below `count`, for which two states take turns.
  FERRO_INLINE bool put_weights(int count) {
    const int header = out_.reserve(8);
    count_symbols(space_.counts, kWeightSymbols, count, [&](int at) { return space_.weights[at]; });
    FseWriter even(space_.counts, kWeightSymbols, count, kWeightAccuracy, space_.codes[0],
                   space_.owners);
    FseWriter odd = even;
    even.describe(out_);
    for (int at = count - 1; at >= 0; --at) {
      FseWriter& turn = at % 2 == 0 ? even : odd;
      const int state = turn.state(), bits = turn.add(turn.find(space_.weights[at]));
      out_.put(state & low_bits(bits), bits);
    }
    odd.finish(out_);
    even.finish(out_);
    out_.mark();
    const int size = out_.bytes_since(header + 8);
    out_.fill_in(header, size);
    return size < 128;
  }

  FERRO_INLINE void put_stream(int begin, int end) {
    for (int top = end - 1; top >= begin; top -= kWarpWidth) {
      const int at = top - lane(),
                code = at < begin ? 0 : space_.literal_codes[space_.literals[at]];
      out_.set(out_.reserve_each(code >> kMostCodeBits), code & low_bits(kMostCodeBits));
    }
    out_.mark();
  }

  FERRO_INLINE void put_sequences() {
    if (sequences_ >= 128) out_.put(128 + (sequences_ >> 8), 8);
    out_.put(sequences_ & 255, 8);
    if (sequences_ == 0) return;
    out_.put(static_cast<int>(TableKind::Described) * 0b01010100, 8);
    FseWriter writers[kFields];
    for (int field = 0; field < kFields; ++field) {
      const int symbols = symbols_of(field);
      const int accuracy = lesser(greater(highest_bit(sequences_) - 1, 6), most_accuracy_of(field));
      count_symbols(space_.counts, symbols, sequences_,
                    [&](int at) { return space_.sequences[at].symbol(field); });
      writers[field] = {space_.counts,       symbols,      sequences_, accuracy,
                        space_.codes[field], space_.owners};
      writers[field].describe(out_);
    }
    for (int left = sequences_; left > 0; left -= kWarpWidth) put_last_sequences(writers, left);
    for (const int field : {kMatch, kOffset, kLiterals}) writers[field].finish(out_);
    out_.mark();
  }

  // A lane takes each, from the last on. All follow the chain of states.
  FERRO_INLINE void put_last_sequences(FseWriter (&writers)[kFields], int left) {
    const FoundSequence own = space_.sequences[greater(left - 1 - lane(), 0)];
    int symbols[kFields], extra_bits = 0;
    FseWriter::Symbol found[kFields];
    for (int field = 0; field < kFields; ++field) {
      symbols[field] = own.symbol(field);
      found[field] = writers[field].find(symbols[field]);
      extra_bits += extra_bits_of(field, symbols[field]);
    }
    uint32_t own_steps = 0, own_bits = 0;
    for (int i = 0; i < lesser(left, kWarpWidth); ++i) {
      uint32_t steps = 0, step_bits = 0;
      for (const int field : {kOffset, kMatch, kLiterals}) {
        const int state = writers[field].state();
        const int bits = writers[field].add(
            {warp_shuffle(found[field].share, i), warp_shuffle(found[field].offset, i)});
        steps |= (state & ((1 << bits) - 1)) << step_bits;
        step_bits += bits;
      }
      if (i == lane()) own_steps = steps, own_bits = step_bits;
    }
    int at = out_.reserve_each(lane() < left ? own_bits + extra_bits : 0);
    if (lane() >= left) return;
    out_.set(at, own_steps);
    at += own_bits;
    for (const int field : {kLiterals, kMatch, kOffset}) {
      out_.set(at, own[field] - base_of(field, symbols[field]));
      at += extra_bits_of(field, symbols[field]);
    }
  }

  const Bytes block_;
  Workspace& space_;
  BitWriter out_{};
  int literals_ = 0, sequences_ = 0;
};

FERRO_INLINE Bytes compress(Bytes block, Workspace& space) {
  return Encoder(block, space).compress();
}

}  // namespace FERRO_NAMESPACE::zstd
