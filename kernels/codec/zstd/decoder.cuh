// Zstandard decompression of one frame by one warp. It refuses all that the reference library does.
//
// Only the chain of FSE states is serial. The warp follows it for as many sequences as it has
// lanes, and then each lane reads the values of one.
#pragma once

#include <initializer_list>

#include "codec/stretches.cuh"
#include "codec/zstd/entropy_decoder.cuh"

namespace FERRO_NAMESPACE::zstd {

constexpr uint32_t kMagic = 0xfd2fb528;
constexpr int64_t kMostBlockBytes = 128 << 10;

FERRO_TABLE int16_t kPredefinedShares[kFields][kMostSymbols] = {
    {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1,  1,  2,  2,
     2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1},
    {1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1},
    {1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,  1,  1,  1,  1,  1,  1, 1,
     1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1}};

struct Sequence {
  int literals = 0;
  uint32_t offset = 0;
  int match = 0;
};

// Its functions give false for damage.
class Decoder {
 public:
  FERRO_INLINE Decoder(Tables& tables, uint8_t* out, int size)
      : tables_(tables), out_(out), end_(out + size), start_(out) {}

  FERRO_INLINE bool frame(Cursor in) {
    const int64_t most = lesser(read_window(in), kMostBlockBytes);
    for (bool is_last = false; !is_last;) {
      const uint32_t header = in.number(3);
      const auto kind = static_cast<BlockKind>(header >> 1 & 3);
      const int size = header >> 3;
      const Cursor body = in.split(kind == BlockKind::Run ? 1 : size);
      const uint8_t* const block_start = out_;
      is_last = header & 1;
      if (!in.ok || size > most || !block(kind, body, size) || out_ - block_start > most) {
        return false;
      }
    }
    return in.left == 0 && out_ == end_;
  }

 private:
  // Gives the size of the window, or -1.
  FERRO_INLINE int64_t read_window(Cursor& in) const {
    const uint32_t magic = in.number(4), flags = in.number(1);
    const bool is_whole = flags >> 5 & 1;
    const uint32_t window = is_whole ? 0 : in.number(1), width = flags >> 6;
    const int64_t size = end_ - start_, window_log = 10 + (window >> 3);
    if (magic != kMagic || (flags & 0x1f) != 0 || window_log > 27) return -1;
    if (is_whole || width > 0) {
      const int64_t stated = in.number(lesser(1 << width, 4)) + int64_t{width == 1 ? 256 : 0};
      if (stated != size || (width == 3 && in.number(4) != 0)) return -1;
    }
    return is_whole ? size : (8 + int64_t{window & 7}) << (window_log - 3);
  }

  FERRO_INLINE bool block(BlockKind kind, Cursor in, int size) {
    if (kind == BlockKind::Compressed) return read_literals(in) && run_sequences(in);
    if (kind > BlockKind::Run || size > end_ - out_) return false;
    if (kind == BlockKind::Raw) warp_copy(out_, in.at, size);
    if (kind == BlockKind::Run) warp_fill(out_, size, *in.at);
    out_ += size;
    return true;
  }

  // Those that need decoding go to the end of the output, which reaches none before it is taken.
  FERRO_INLINE bool read_literals(Cursor& in) {
    const int first = in.number(1), form = first >> 2 & 3;
    const auto kind = static_cast<LiteralsKind>(first & 3);
    const bool is_coded = kind >= LiteralsKind::Coded;
    const int more = is_coded ? greater(form + 1, 2) : form % 2 * (form + 1) / 2;
    const uint64_t sizes = (uint64_t{in.number(more)} << 8 | first) >> (more == 0 ? 3 : 4);
    const int size_bits = is_coded ? 4 * more + 2 : 20, count = sizes & low_bits(size_bits);
    Cursor body = in.split(is_coded ? sizes >> size_bits : kind == LiteralsKind::Run ? 1 : count);
    if (!in.ok || count > end_ - out_) return false;

    uint8_t* const room = end_ - count;
    literals_ = kind == LiteralsKind::Raw ? body.at : room;
    literals_left_ = count;
    warp_sync();
    if (kind == LiteralsKind::Run) warp_fill(room, count, *body.at);
    if (kind == LiteralsKind::Coded) code_bits_ = read_literals_code(body, tables_);
    return !is_coded || (code_bits_ > 0 && decode_streams(body, form == 0 ? 1 : 4, tables_.literals,
                                                          code_bits_, room, count));
  }

  FERRO_INLINE bool run_sequences(Cursor in) {
    const int first = in.number(1);
    const int count = first < 128   ? first
                      : first < 255 ? (first - 128) << 8 | in.number(1)
                                    : in.number(2) + 0x7f00;
    if (first == 0) return in.ok && in.left == 0 && write_last_literals();
    const int kinds = in.number(1);
    if (count == 0 || (kinds & 3) != 0) return false;
    for (int field = 0; field < kFields; ++field) {
      if (!read_table(in, field, static_cast<TableKind>(kinds >> (6 - 2 * field) & 3)))
        return false;
    }

    BackwardBits bits = BackwardBits::of(in);
    int states[kFields];
    for (int field = 0; field < kFields; ++field) states[field] = bits.take(accuracies_[field]);
    for (int left = count; left > 0; left -= kWarpWidth) {
      const Sequence own = read_sequences(bits, states, left);
      if (!write(own, find_distances(own, lesser(left, kWarpWidth)))) return false;
    }
    return bits.left == 0 && write_last_literals();
  }

  FERRO_INLINE bool read_table(Cursor& in, int field, TableKind kind) {
    if (kind == TableKind::AsBefore) return accuracies_[field] >= 0;
    State* const states = tables_.states[field];
    Shares shares{kPredefinedShares[field], symbols_of(field), field == kOffset ? 5 : 6};
    const auto set = [&](int state, int symbol, int number) {
      states[state] = State::of(symbol, extra_bits_of(field, symbol), number, shares.accuracy);
    };
    if (kind == TableKind::OneSymbol) {
      const int symbol = in.number(1);
      if (symbol >= shares.symbols) return false;
      shares.accuracy = 0;
      if (lane() == 0) set(0, symbol, 1);
      warp_sync();
    } else {
      if (kind == TableKind::Described) {
        shares.accuracy = most_accuracy_of(field);
        if (!read_shares(in, tables_, shares)) return false;
      }
      for_each_state(shares, tables_.owners, set);
    }
    accuracies_[field] = shares.accuracy;
    return true;
  }

  // One for each lane, as far as any are `left`.
  FERRO_INLINE Sequence read_sequences(BackwardBits& bits, int (&states)[kFields], int left) const {
    State own[kFields] = {};
    BackwardBits own_bits = bits;
    for (int i = 0; i < lesser(left, kWarpWidth); ++i) {
      State now[kFields];
      for (int field = 0; field < kFields; ++field) {
        now[field] = tables_.states[field][states[field]];
        if (i == lane()) own[field] = now[field];
      }
      if (i == lane()) own_bits.left = bits.left;
      bits.left -= now[0].extra_bits() + now[1].extra_bits() + now[2].extra_bits();
      if (i + 1 == left) break;
      uint32_t word = bits.take(now[0].bits() + now[1].bits() + now[2].bits());
      for (const int field : {kOffset, kMatch, kLiterals}) {
        states[field] = now[field].base() + (word & ((1 << now[field].bits()) - 1));
        word >>= now[field].bits();
      }
    }
    const auto value = [&](int field) {
      return base_of(field, own[field].symbol()) + own_bits.take(own[field].extra_bits());
    };
    const uint32_t offset = value(kOffset);
    const int match = value(kMatch), literals = value(kLiterals);
    return lane() < left ? Sequence{literals, offset, match} : Sequence{};
  }

  // Gives this lane's. After no literals, an offset names the next of the recent distances.
  FERRO_INLINE int find_distances(const Sequence& own, int count) {
    const bool is_recent = own.offset <= kRecentOffsets;
    const int own_code = is_recent ? own.offset - (own.literals > 0) : own.offset;
    int own_distance = 0;
    for (int i = 0; i < count; ++i) {
      const int code = warp_shuffle(own_code, i);
      const int distance = code == 0   ? latest_
                           : code == 1 ? second_
                           : code == 2 ? third_
                           : code == 3 ? latest_ - 1
                                       : code - kRecentOffsets;
      if (code > 1) third_ = second_;
      if (code > 0) second_ = latest_;
      latest_ = distance;
      if (i == lane()) own_distance = distance;
    }
    return own_distance;
  }

  FERRO_INLINE bool write(const Sequence& own, int distance) {
    const int end = warp_inclusive_sum(own.literals + own.match), middle = end - own.match;
    const int literals_end = warp_inclusive_sum(own.literals);
    const int total = warp_shuffle(end, kWarpWidth - 1);
    const int taken = warp_shuffle(literals_end, kWarpWidth - 1);
    const bool is_sound = own.match == 0 || (distance > 0 && distance <= out_ - start_ + middle);
    literals_left_ -= taken;
    if (warp_ballot(!is_sound) != 0 || literals_left_ < 0 || total + literals_left_ > end_ - out_) {
      return false;
    }
    write_stretches(literals_, out_, {middle, end, literals_end - middle, distance}, total);
    literals_ += taken;
    out_ += total;
    return true;
  }

  FERRO_INLINE bool write_last_literals() { return write({lane() == 0 ? literals_left_ : 0}, 0); }

  Tables& tables_;
  uint8_t* out_;
  uint8_t* const end_;
  const uint8_t* const start_;
  const uint8_t* literals_ = nullptr;
  int literals_left_ = 0;
  // These last from block to block.
  int code_bits_ = 0;
  int accuracies_[kFields] = {-1, -1, -1};
  int latest_ = 1, second_ = 4, third_ = 8;
};

}  // namespace FERRO_NAMESPACE::zstd
