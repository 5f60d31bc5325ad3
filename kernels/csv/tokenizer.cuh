// Cuts a line into fields, as far as it is certain that Spark's tokenizer, univocity, does the
// same.
#pragma once

#include "csv/line.cuh"

namespace FERRO_NAMESPACE::csv {

struct Token {
  // Without its quotes, but with its escapes.
  Bytes text;
  bool is_quoted;
  bool has_escapes;
};

// In a record of many lines, this stands for a CR that Spark drops.
constexpr uint8_t kDroppedReturn = 0x1f;

// Whether the byte at `at` only protects the next one.
FERRO_INLINE bool is_escape(Bytes text, int32_t at, const Dialect& dialect) {
  if (dialect.is_multi_line && text.data[at] == kDroppedReturn) return true;
  if (text.data[at] != dialect.escape || at + 1 == text.size) return false;
  return text.data[at + 1] == dialect.quote || text.data[at + 1] == dialect.escape;
}

// Removes the escapes of a token, and gives its new size.
FERRO_INLINE int32_t unescape(uint8_t* text, int32_t size, const Dialect& dialect) {
  int32_t kept = 0;
  for (int32_t at = 0; at < size; ++at) {
    at += is_escape({text, size}, at, dialect);
    text[kept++] = text[at];
  }
  return kept;
}

class Tokenizer {
 public:
  FERRO_INLINE Tokenizer(Bytes line, const Dialect& dialect)
      : line_(line.data), size_(line.size), dialect_(dialect) {}

  FERRO_INLINE bool done() const { return at_ > size_; }

  // Takes a field and its separator. False if the line is odd. A field `is_pruned` if Spark does
  // not even build its string.
  FERRO_INLINE bool take(bool is_pruned, Token& token) {
    const int32_t start = at_;
    if (dialect_.trims_leading) skip_spaces();
    const bool is_quoted = at_ < size_ && line_[at_] == dialect_.quote;
    const bool certain = is_quoted ? take_quoted(is_pruned, token) : take_plain(start, token);
    ++at_;
    return certain;
  }

 private:
  FERRO_INLINE bool at_field_end() const {
    return at_ == size_ || line_[at_] == dialect_.separator;
  }

  FERRO_INLINE void skip_spaces() {
    while (!at_field_end() && is_space(line_[at_])) ++at_;
  }

  FERRO_INLINE bool take_plain(int32_t start, Token& token) {
    const int32_t begin = at_;
    while (!at_field_end()) ++at_;
    int32_t end = at_;
    while (dialect_.trims_trailing && end > begin && is_space(line_[end - 1])) --end;
    token = {{line_ + begin, end - begin}, false, false};
    if (end > begin || at_ == start) return true;
    // Trimming left nothing. At a line's end univocity may take that for a pair of quotes, and
    // when it trims from the right it does not stop at the line's start.
    return (at_ < size_ || dialect_.empty_is_null) &&
           (dialect_.trims_leading || (start > 0 && !is_space(dialect_.separator)));
  }

  FERRO_INLINE bool take_quoted(bool is_pruned, Token& token) {
    const int32_t begin = ++at_;
    bool has_escapes = false;
    for (;; ++at_) {
      if (at_ == size_) return false;
      if (is_escape({line_, size_}, at_, dialect_)) {
        has_escapes = true;
        ++at_;
      } else if (line_[at_] == dialect_.quote) {
        break;
      }
    }
    token = {{line_ + begin, at_ - begin}, true, has_escapes};
    // Without an escape character, univocity takes the second of two quotes for an escaped one.
    if (dialect_.escape == 0 && at_ == begin) return false;
    if (dialect_.trims_trailing && !dialect_.trims_leading && is_blank(token.text)) return false;
    if (is_pruned && line_[at_ - 1] == dialect_.escape && misleads_pruning()) return false;
    ++at_;
    skip_spaces();
    return at_field_end();
  }

  // If univocity trims only from the right, such a value may fail in the first line it sees.
  static FERRO_INLINE bool is_blank(Bytes value) {
    int64_t spaces = 0;
    while (spaces < value.size && is_space(value.data[spaces])) ++spaces;
    return spaces > 0 && spaces == value.size;
  }

  // In a pruned field, univocity passes over every quote that follows an escape character. It ends
  // the field at the next quote if a separator follows, and otherwise starts again with more care.
  FERRO_INLINE bool misleads_pruning() const {
    for (int32_t at = at_ + 1; at + 1 < size_; ++at) {
      if (line_[at] == dialect_.quote && line_[at - 1] != dialect_.escape) {
        return line_[at + 1] == dialect_.separator;
      }
    }
    return false;
  }

  const uint8_t* line_;
  int32_t size_;
  int32_t at_ = 0;
  const Dialect& dialect_;
};

}  // namespace FERRO_NAMESPACE::csv
