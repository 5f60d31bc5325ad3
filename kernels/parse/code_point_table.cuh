// Facts about Unicode, from the JVM's own libraries (`CodePointTables.scala` writes the tables).
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE::text {

// Rows of `Width` 32-bit words, sorted by the first, which is a code point.
template <int Width>
struct CodePointTable {
  const int32_t* words;
  int32_t rows;

  // How many rows start at or below `code_point`.
  FERRO_INLINE int32_t rank(int32_t code_point) const {
    int32_t low = 0;
    for (int32_t high = rows; low < high;) {
      const int32_t middle = (low + high) / 2;
      if (words[middle * Width] <= code_point) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  // The last such row, or null.
  FERRO_INLINE const int32_t* floor_row(int32_t code_point) const {
    const int32_t count = rank(code_point);
    return count == 0 ? nullptr : words + (count - 1) * Width;
  }
};

// Takes tables one by one from a constant of the program, where each follows its number of words.
class CodePointTables {
 public:
  FERRO_INLINE explicit CodePointTables(Bytes constant)
      : next_(reinterpret_cast<const int32_t*>(constant.data)) {}

  template <int Width>
  FERRO_INLINE CodePointTable<Width> take() {
    const CodePointTable<Width> table{next_ + 1, *next_ / Width};
    next_ += 1 + *next_;
    return table;
  }

 private:
  const int32_t* next_;
};

}  // namespace FERRO_NAMESPACE::text
