// upper, lower and initcap, with ICU's full mappings.
#pragma once

#include "expr/text/writer.cuh"
#include "parse/code_point_table.cuh"

namespace FERRO_NAMESPACE::text {

// A code point and the one to three that it becomes, filled up with zeros.
using CaseMap = CodePointTable<4>;
// The code points at which membership changes.
using CodePointSet = CodePointTable<1>;

constexpr int32_t kCapitalSigma = 0x3a3;
constexpr int32_t kFinalSigma = 0x3c2;

FERRO_NOINLINE const int32_t* mapping_of(int32_t code_point, CaseMap map) {
  const int32_t* row = map.floor_row(code_point);
  return row != nullptr && row[0] == code_point ? row : nullptr;
}

// Inlined, so that the writer stays in the GPU's registers.
FERRO_INLINE void put_mapped(Writer& out, int32_t code_point, CaseMap map) {
  const int32_t* row = mapping_of(code_point, map);
  if (row == nullptr) return out.put_code_point(code_point);
  for (int i = 1; i < 4 && row[i] != 0; ++i) out.put_code_point(row[i]);
}

template <class Map>
FERRO_INLINE Bytes map_bytes(Bytes text, TextHeap& heap, Map map) {
  uint8_t* result = heap.allocate(text.size);
  if (result == nullptr) return {};
  fill(result, text.size, map);
  return {result, text.size};
}

FERRO_INLINE bool has_lone_bytes_only(Bytes text) {
  for (int64_t i = 0; i < text.size; ++i) {
    if (announced_length(text.data[i]) != 1) return false;
  }
  return true;
}

// `tables` holds the map to upper case. Spark 3.5 repairs text as Java does, but only if some byte
// announces a longer character.
FERRO_NOINLINE Bytes upper(Bytes text, Bytes tables, Repair repair, TextHeap& heap) {
  if (is_ascii(text) || (repair == Repair::Java && has_lone_bytes_only(text))) {
    return map_bytes(text, heap, [&](int64_t i) { return ascii_upper(text.data[i]); });
  }
  const CaseMap map = CodePointTables(tables).take<4>();
  return build(heap, [&](Writer& out) {
    for (int64_t at = 0; at < text.size;) {
      if (text.data[at] < 0x80) {
        out.put(ascii_upper(text.data[at++]));
      } else {
        put_mapped(out, next_code_point(text, at, repair), map);
      }
    }
  });
}

// Lower case, but for the first character and those after a space if `capitalize`. `tables` holds
// the map to lower case, the sets Cased and Case_Ignorable, and if need be the map to title case.
FERRO_NOINLINE Bytes lower(Bytes text, Bytes tables, bool capitalize, TextHeap& heap) {
  const auto takes_capital = [&](int64_t at) {
    return capitalize && (at == 0 || text.data[at - 1] == ' ');
  };
  const auto map_ascii = [&](int64_t at) {
    return takes_capital(at) ? ascii_upper(text.data[at]) : ascii_lower(text.data[at]);
  };
  if (is_ascii(text)) return map_bytes(text, heap, map_ascii);
  CodePointTables reader(tables);
  const CaseMap to_lower = reader.take<4>();
  const CodePointSet cased = reader.take<1>();
  const CodePointSet ignorable = reader.take<1>();
  const CaseMap to_title = capitalize ? reader.take<4>() : to_lower;

  const auto letter_follows = [&](int64_t at) {
    while (at < text.size) {
      const int32_t code_point = next_code_point(text, at, Repair::Spark);
      if (ignorable.rank(code_point) % 2 == 0) return cased.rank(code_point) % 2 == 1;
    }
    return false;
  };
  return build(heap, [&](Writer& out) {
    // Only a sigma asks what came before it, so the text is looked over when one does.
    int64_t seen = 0;
    bool after_letter = false;
    const auto letter_precedes = [&](int64_t at) {
      while (seen < at) {
        const int32_t code_point = next_code_point(text, seen, Repair::Spark);
        if (ignorable.rank(code_point) % 2 == 0) after_letter = cased.rank(code_point) % 2 == 1;
      }
      return after_letter;
    };
    for (int64_t at = 0; at < text.size;) {
      if (text.data[at] < 0x80) {
        out.put(map_ascii(at++));
        continue;
      }
      const int64_t start = at;
      const int32_t code_point = next_code_point(text, at, Repair::Spark);
      if (takes_capital(start)) {
        put_mapped(out, code_point, to_title);
      } else if (code_point == kCapitalSigma && letter_precedes(start) && !letter_follows(at)) {
        out.put_code_point(kFinalSigma);
      } else {
        put_mapped(out, code_point, to_lower);
      }
    }
  });
}

}  // namespace FERRO_NAMESPACE::text
