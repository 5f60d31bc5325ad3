// A compiled regular expression, as `regex/Compiler.scala` writes it: a list of steps, and then the
// tables that they point to.
#pragma once

#include "expr/text/java_string.cuh"
#include "parse/code_point_table.cuh"

namespace FERRO_NAMESPACE::regex {

using text::JavaString;

// Comments give the meaning of a step's `a` and `b`, and after a semicolon that of its `flag`.
enum class Action : uint8_t {
  Start,   // the number of choices, whether it is anchored; whether it may start inside a pair
  Char,    //
  Repeat,  // the least and the most characters; whether it gives any back
  Fork,    // the step to try first, the other
  Jump,    // step
  Save,    // slot
  Assert,  // Anchor, the table of combining marks; whether it is negated
  Ahead,   // how many Char steps follow; whether it is negated
  Behind,  // The same, with the last character first.
  Accept,
};

enum class Anchor : int32_t {
  TextStart,
  TextEnd,
  LineStart,
  LineEnd,
  LastLineEnd,
  // With `(?d)`, only a line feed ends a line.
  UnixLineStart,
  UnixLineEnd,
  UnixLastLineEnd,
  WordBoundary,
  // From Java 19 on, only ASCII is part of a word, but any letter can still bear a mark.
  AsciiWordBoundary,
};

constexpr int32_t kUnbounded = INT32_MAX;
// Two for each group whose text is wanted, other than the whole match.
constexpr int kSlots = 32;

struct alignas(16) Step {
  // The ASCII characters that the step takes. `Start` and `Fork` have those that can come first.
  uint64_t ascii_low, ascii_high;
  Action action;
  bool flag;
  // A number of its own for each `Repeat` and `Fork`.
  uint16_t choice;
  int32_t a, b;
  // The offset of the table of all the characters that it takes.
  int32_t table;

  FERRO_INLINE bool has_ascii(uint8_t c) const {
    return ((c < 64 ? ascii_low : ascii_high) >> (c & 63) & 1) != 0;
  }

  FERRO_INLINE bool rules_out(JavaString text, int32_t at) const {
    return at < text.size && text.data[at] < 0x80 && !has_ascii(text.data[at]);
  }
};

class Pattern {
 public:
  FERRO_INLINE explicit Pattern(Bytes constant) : start_(constant.data) {}

  FERRO_INLINE Step operator[](int32_t index) const {
    return reinterpret_cast<const Step*>(start_)[index];
  }

  // The place after the character at `at` if the step takes it, or -1.
  FERRO_INLINE int32_t take(const Step& step, JavaString text, int32_t at) const {
    if (at == text.size) return -1;
    if (text.data[at] < 0x80) return step.has_ascii(text.data[at]) ? at + 1 : -1;
    return lists(start_ + step.table, text, at) ? text.after_char(at) : -1;
  }

  // Whether the test at `index` holds, but for its negation. No match starts before `from`.
  static FERRO_NOINLINE bool holds(Pattern pattern, int32_t index, JavaString text, int32_t from,
                                   int32_t at) {
    const Step test = pattern[index];
    if (test.action == Action::Assert) return pattern.is_at_anchor(test, text, from, at);
    for (int32_t i = 1; i <= test.a && at >= 0; ++i) {
      if (test.action == Action::Ahead) {
        at = pattern.take(pattern[index + i], text, at);
      } else {
        if (at == from || text.is_in_pair(at)) return false;
        at = text.before_char(at);
        if (pattern.take(pattern[index + i], text, at) < 0) return false;
      }
    }
    return at >= 0;
  }

 private:
  // A table has the code points at which a set starts and stops.
  static FERRO_NOINLINE bool lists(const uint8_t* table, JavaString text, int32_t at) {
    return text::CodePointTables({table, 0}).take<1>().rank(text.char_at(at)) % 2 == 1;
  }

  // Where the line terminator at `at` ends, or -1. There is none between CR and LF.
  static FERRO_INLINE int32_t after_terminator(JavaString text, int32_t at) {
    const int32_t c = text.char_at(at);
    if (c == '\n') return at > 0 && text.data[at - 1] == '\r' ? -1 : at + 1;
    if (c == '\r') return at + 1 < text.size && text.data[at + 1] == '\n' ? at + 2 : at + 1;
    return c == 0x85 || c == 0x2028 || c == 0x2029 ? text.after_char(at) : -1;
  }

  FERRO_INLINE bool is_at_anchor(const Step& test, JavaString text, int32_t from,
                                 int32_t at) const {
    const bool is_last = at == text.size;
    switch (static_cast<Anchor>(test.a)) {
      case Anchor::TextStart:
        return at == from;
      case Anchor::TextEnd:
        return is_last;
      case Anchor::LineStart:
        if (is_last || at == from) return !is_last;
        return text.data[at - 1] == '\n' || after_terminator(text, text.before_char(at)) == at;
      case Anchor::LineEnd:
        return is_last || after_terminator(text, at) >= 0;
      case Anchor::LastLineEnd:
        return is_last || after_terminator(text, at) == text.size;
      case Anchor::UnixLineStart:
        return !is_last && (at == from || text.data[at - 1] == '\n');
      case Anchor::UnixLineEnd:
        return is_last || text.data[at] == '\n';
      case Anchor::UnixLastLineEnd:
        return is_last || (text.data[at] == '\n' && at + 1 == text.size);
      default:
        return !text.is_in_pair(at) && is_word_boundary(test, text, from, at);
    }
  }

  // A combining mark is part of a word if it follows a letter or a digit.
  FERRO_INLINE bool is_word_boundary(const Step& words, JavaString text, int32_t from,
                                     int32_t at) const {
    const auto is_mark = [&](int32_t place) {
      return place < text.size && text.data[place] >= 0x80 && lists(start_ + words.b, text, place);
    };
    const auto is_word = [&](int32_t place) {
      return take(words, text, place) >= 0 &&
             (static_cast<Anchor>(words.a) == Anchor::WordBoundary || text.data[place] < 0x80);
    };
    const bool word_follows = is_word(at);
    if (at == from) return word_follows;
    int32_t base = text.before_char(at);
    const bool mark_precedes = is_mark(base), mark_follows = is_mark(at);
    const bool word_precedes = is_word(base);
    if (mark_precedes == mark_follows) return word_precedes != word_follows;
    // Java looks for the letter unit by unit, so a supplementary character ends the search.
    while (base > from && text.data[base] < 0xf0 && is_mark(base)) base = text.before_char(base);
    const bool is_based =
        text.data[base] < 0xf0 && text.data[base] != '_' && take(words, text, base) >= 0;
    return is_based != (mark_precedes ? word_follows : word_precedes);
  }

  const uint8_t* start_;
};

}  // namespace FERRO_NAMESPACE::regex
