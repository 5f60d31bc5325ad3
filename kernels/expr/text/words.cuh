// Comparing, checking and masking words.
#pragma once

#include "expr/codec/radix.cuh"
#include "expr/text/java_string.cuh"
#include "expr/watch.cuh"
#include "parse/code_point_table.cuh"

namespace FERRO_NAMESPACE::text {

// Counts from 1 among the parts of `list` between commas, and 0 is none.
FERRO_NOINLINE int32_t find_in_set(Bytes word, Bytes list) {
  int32_t position = 1;
  for (int64_t begin = 0, end = 0; end <= list.size; ++end) {
    if (end < list.size && list.data[end] != ',') continue;
    if (end - begin == word.size && matches_at(list, begin, word)) return position;
    begin = end + 1;
    ++position;
  }
  return 0;
}

// Gives -1 above `limit`, and so needs only the cells within that distance of the diagonal.
FERRO_NOINLINE int32_t levenshtein(Bytes one, Bytes other, int32_t limit, TextHeap& heap,
                                   Watch& watch) {
  const int64_t one_chars = count_chars(one), other_chars = count_chars(other);
  const int64_t columns = lesser(one_chars, other_chars), rows = greater(one_chars, other_chars);
  const Bytes across = one_chars <= other_chars ? one : other;
  const Bytes down = one_chars <= other_chars ? other : one;
  if (rows - columns > limit) return -1;

  constexpr int kOwnCells = 96;
  int32_t own_cells[kOwnCells];
  int32_t* const cells =
      columns < kOwnCells ? own_cells : heap.allocate_array<int32_t>(columns + 1);
  if (cells == nullptr) return -1;
  for (int64_t column = 0; column <= columns; ++column) cells[column] = column;

  for (int64_t row = 1, in_down = 0, band_start = 0; row <= rows; ++row) {
    const Bytes letter = slice(down, in_down, char_end(down, in_down));
    in_down += letter.size;
    const int64_t first = greater<int64_t>(1, row - limit), last = lesser(columns, row + limit);
    if (watch.stops(last - first + 1)) return -1;
    if (first > 1) band_start = char_end(across, band_start);
    int32_t diagonal = cells[first - 1];
    cells[first - 1] = row;  // Beyond the first column, this is merely more than the limit.
    for (int64_t column = first, at = band_start; column <= last; ++column) {
      const int32_t kept = diagonal + !matches_at(across, at, letter);
      diagonal = cells[column];
      cells[column] = lesser(kept, 1 + lesser(diagonal, cells[column - 1]));
      at = char_end(across, at);
    }
  }
  return cells[columns] <= limit ? cells[columns] : -1;
}

// Text that starts with no ASCII letter stays as it is.
FERRO_NOINLINE Bytes soundex(Bytes text, TextHeap& heap) {
  // H and W, with the code 7, do not even part two equal codes.
  const auto code_of = [](uint8_t c) {
    const int letter = digit_value(c, 36) - 10;
    return letter < 0 ? '0' : "01230127022455012623017202"[letter];
  };
  if (text.size == 0 || digit_value(text.data[0], 36) < 10) return text;
  return build(heap, [&](Writer& out) {
    out.put(ascii_upper(text.data[0]));
    char last = code_of(text.data[0]);
    for (int64_t at = 1; at < text.size && out.size() < 4; ++at) {
      const char code = code_of(text.data[at]);
      if (code == '7') continue;
      if (code != '0' && code != last) out.put(code);
      last = code;
    }
    while (out.size() < 4) out.put('0');
  });
}

FERRO_NOINLINE bool passes_luhn(Bytes text, Bytes zeros) {
  // The sums if the last digit so far were the last of all, and if another were to follow.
  int64_t sum = 0, shifted = 0;
  for (int64_t at = 0; at < text.size;) {
    const int digit = codec::unicode_digit(next_code_point(text, at), zeros);
    if (digit < 0) return false;
    const int64_t before = sum;
    sum = shifted + digit;
    shifted = before + 2 * digit % 10 + digit / 5;
  }
  return text.size > 0 && sum % 10 == 0;
}

// `masks` has a unit, or -1 for none, for each of the three `tables` and then for all others.
FERRO_NOINLINE Bytes mask(JavaString text, Bytes masks, Bytes tables, TextHeap& heap) {
  const auto kind_of = [&](int32_t unit) {
    if (unit < 0x80) {
      return ascii_lower(unit) != unit ? 0 : ascii_upper(unit) != unit ? 1 : is_digit(unit) ? 2 : 3;
    }
    int kind = 0;
    for (CodePointTables kinds(tables); kind < 3 && kinds.take<1>().rank(unit) % 2 == 0;) ++kind;
    return kind;
  };
  const int32_t* const units = CodePointTables(masks).take<1>().words;
  return build_from_units(heap, [&](UnitWriter& out) {
    for (int32_t at = 0; at < text.size; at = text.after_unit(at)) {
      const int32_t unit = text.unit_at(at), masked = units[kind_of(unit)];
      out.put(masked < 0 ? unit : masked);
    }
  });
}

}  // namespace FERRO_NAMESPACE::text
