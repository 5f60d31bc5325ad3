// Decodes a page in three steps: its levels become validity bytes, the values that are not null are
// written densely at the start of the page's rows, and then each moves to its own row.
#include "parquet/convert.cuh"
#include "parquet/delta.cuh"
#include "parquet/hybrid.cuh"

namespace FERRO_NAMESPACE {
namespace {

// Writes `read(start of a value)` for each of the values of `size` bytes in `window`.
template <class T, class Read>
FERRO_INLINE bool decode_fixed(Cursor in, int64_t size, Window window, T* out, Read read) {
  in.take(window.skip * size);
  const uint8_t* data = in.take(window.count * size);
  if (!in.ok) return false;
  for (int64_t i = lane(); i < window.count; i += kWarpWidth) out[i] = read(data + i * size);
  return true;
}

// Plain byte arrays. Each length leads to the next, so all lanes walk them, and take turns to keep
// one.
template <class T>
FERRO_INLINE bool decode_prefixed(Cursor in, Window window, Converter<T>& convert, T* out) {
  for (int64_t i = 0; i < window.skip && in.ok; ++i) in.take(in.number(4));
  for (int64_t base = 0; base < window.count; base += kWarpWidth) {
    const int count = lesser<int64_t>(kWarpWidth, window.count - base);
    Bytes mine{};
    for (int i = 0; i < count; ++i) {
      const uint32_t size = in.number(4);
      const uint8_t* data = in.take(size);
      if (i == lane()) mine = {data, size};
    }
    if (!in.ok) return false;
    if (lane() < count) out[base + lane()] = convert.from_bytes(mine.data, mine.size);
  }
  return true;
}

// All the lengths, and then all the bytes.
template <class T>
FERRO_INLINE bool decode_delta_length(Cursor in, Window window, Converter<T>& convert, T* out) {
  const DeltaReader lengths(in);
  const Cursor bytes = lengths.rest();
  if (!bytes.ok) return false;
  int64_t used = 0;
  const bool ok = lengths.for_each_value(
      window.skip + window.count, [&](int64_t i, uint64_t length, bool present) {
        const int64_t size = present ? static_cast<uint32_t>(length) : 0;
        const int64_t end = used + warp_inclusive_sum(size);
        if (present && i >= window.skip && end <= bytes.left) {
          out[i - window.skip] = convert.from_bytes(bytes.at + end - size, size);
        }
        used = warp_shuffle(end, kWarpWidth - 1);
      });
  return ok && used <= bytes.left;
}

template <class T>
FERRO_INLINE bool decode_byte_arrays(const Page& page, Cursor in, Window window,
                                     Converter<T>& convert, T* out) {
  const int64_t size = page.conversion.size;
  if (page.encoding == Encoding::DeltaLength) return decode_delta_length(in, window, convert, out);
  if (size == 0) return decode_prefixed(in, window, convert, out);
  return decode_fixed(in, size, window, out,
                      [&](const uint8_t* at) { return convert.from_bytes(at, size); });
}

FERRO_INLINE bool decode_booleans(const Page& page, Cursor in, Window window, uint8_t* out) {
  if (page.encoding == Encoding::Rle) return decode_flags(in.split(in.number(4)), window, out) >= 0;
  if (window.skip + window.count > in.left * 8) return false;
  spread_bits(in.at, window.skip, window.count, out);
  return true;
}

// The first byte of every value, then the second of every value, and so on.
template <class T>
FERRO_INLINE bool decode_split(Cursor in, int size, Window window, Converter<T>& convert, T* out) {
  const int64_t total = in.left / size;
  if (in.left % size != 0 || window.skip + window.count > total) return false;
  for (int64_t i = lane(); i < window.count; i += kWarpWidth) {
    uint64_t bits = 0;
    for (int byte = 0; byte < size; ++byte) {
      bits |= uint64_t{in.at[byte * total + window.skip + i]} << byte * 8;
    }
    out[i] = convert.from_bits(bits);
  }
  return true;
}

template <class T>
FERRO_INLINE bool decode_numbers(const Page& page, Cursor in, Window window, Converter<T>& convert,
                                 T* out) {
  const int size = page.conversion.size;
  if (page.encoding == Encoding::ByteStreamSplit) {
    return decode_split(in, size, window, convert, out);
  }
  if (page.encoding == Encoding::DeltaBinaryPacked) {
    return DeltaReader(in).for_each_value(window.skip + window.count,
                                          [&](int64_t i, uint64_t value, bool present) {
                                            if (present && i >= window.skip)
                                              out[i - window.skip] = convert.from_bits(value);
                                          });
  }
  const auto plain = [&](auto read) { return decode_fixed(in, size, window, out, read); };
  switch (page.conversion.source) {
    case Source::Int32:
      return plain([&](const uint8_t* at) {
        return convert.from_integer(static_cast<int32_t>(load32(at)));
      });
    case Source::Int64:
      return plain([&](const uint8_t* at) { return convert.from_integer(load64(at)); });
    case Source::Int96:
      return plain([&](const uint8_t* at) { return convert.from_int96(at); });
    default:
      return plain([&](const uint8_t* at) { return convert.from_bits(load64(at)); });
  }
}

template <class T>
FERRO_INLINE bool decode_values(const Page& page, Cursor in, Window window, Converter<T>& convert,
                                T* out) {
  if (window.count == 0) return true;
  if (page.encoding == Encoding::Dictionary) {
    const T* entries = static_cast<const T*>(page.dictionary);
    return decode_indices(in, window, entries, page.dictionary_size, out);
  }
  if constexpr (std::is_same_v<T, Bytes>) {
    return decode_byte_arrays(page, in, window, convert, out);
  } else {
    if constexpr (sizeof(T) == 1) {
      if (page.conversion.source == Source::Boolean) return decode_booleans(page, in, window, out);
    } else if constexpr (sizeof(T) >= 8) {
      if (page.conversion.source == Source::Decimal) {
        return decode_byte_arrays(page, in, window, convert, out);
      }
    }
    return decode_numbers(page, in, window, convert, out);
  }
}

// Moves the first `dense` values to the rows that are valid. It works backwards, so no value is
// overwritten before it has moved. A null row gets a copy of some value, or keeps what it had.
template <class T>
FERRO_INLINE void spread_values(T* values, const uint8_t* valid, int64_t dense, int64_t rows) {
  if constexpr (!kOnGpu) {
    while (rows > dense) {
      dense -= valid[--rows];
      values[rows] = values[dense];
    }
  } else {
    warp_sync();
    for (; rows > dense && dense > 0; rows -= kWarpWidth) {
      const int64_t row = rows - 1 - lane();
      const bool present = row >= 0 && valid[row] != 0;
      const uint32_t votes = warp_ballot(present);
      const T value = present ? values[dense - 1 - count_ones(votes & low_bits(lane()))] : T{};
      warp_sync();
      if (present) values[row] = value;
      dense -= count_ones(votes);
    }
  }
}

// Writes the validity of the page's rows, and gives the values that belong to them. The count is
// negative if the levels are damaged.
FERRO_INLINE Window decode_levels(const Page& page, Cursor& in) {
  if (page.levels == Levels::Absent || page.levels == Levels::AllNull) {
    const bool present = page.levels == Levels::Absent;
    if (page.valid != nullptr) warp_fill<uint8_t>(page.valid, page.rows, present);
    return {page.skip, present ? page.rows : 0};
  }
  if (page.levels == Levels::Decoded) {
    int64_t present = 0;
    for (int64_t row = lane(); row < page.rows; row += kWarpWidth) present += page.valid[row];
    return {0, warp_total(present)};
  }
  const Cursor levels = in.split(page.levels == Levels::Sized ? page.levels_size : in.number(4));
  const int64_t skip = decode_flags(levels, {0, page.skip}, nullptr);
  const int64_t count = decode_flags(levels, {page.skip, page.rows}, page.valid);
  return {skip, skip < 0 ? -1 : count};
}

template <class T>
FERRO_INLINE void decode_rows(const Page& page, Cursor in, Window window, int32_t* status) {
  T* out = static_cast<T*>(page.values);
  Converter<T> convert(page.conversion);
  if (!decode_values(page, in, window, convert, out)) {
    report(status, page.group, Fault::BadEncoding);
  } else if (!convert.in_bounds()) {
    report(status, page.group, Fault::OutOfBounds);
  }
  // Lanes may disagree about a fault, so all go on.
  if (window.count > 0) spread_values(out, page.valid, window.count, page.rows);
}

FERRO_INLINE void decode_page(const Page page, int32_t* status) {
  Cursor in{page.data, page.size};
  const Window window = decode_levels(page, in);
  if (window.count < 0 || (page.valid == nullptr && window.count != page.rows)) {
    return report(status, page.group, Fault::BadEncoding);
  }
  if (page.conversion.source == Source::Binary) return decode_rows<Bytes>(page, in, window, status);
  switch (page.conversion.width) {
    case 1:
      return decode_rows<uint8_t>(page, in, window, status);
    case 2:
      return decode_rows<int16_t>(page, in, window, status);
    case 4:
      return decode_rows<int32_t>(page, in, window, status);
    case 8:
      return decode_rows<int64_t>(page, in, window, status);
    default:
      return decode_rows<int128_t>(page, in, window, status);
  }
}

}  // namespace

FERRO_LAUNCHER(decode_pages, DecodePages) {
  return for_each_warp(stream, args.count,
                       [=] FERRO_DEVICE(int64_t i) { decode_page(args.pages[i], args.status); });
}

}  // namespace FERRO_NAMESPACE
