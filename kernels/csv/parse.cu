// Parses lines, a thread to each.

#include "csv/convert.cuh"
#include "csv/tokenizer.cuh"

namespace FERRO_NAMESPACE {
namespace csv {

FERRO_INLINE bool holds_bytes(const WantedField& field) { return field.kind <= FieldType::Binary; }

// Until its line is known to be kept, a string that has escapes is stored with its size negated.
FERRO_INLINE Verdict store_field(const Token& token, const Line& line, const WantedField& field,
                                 const Dialect& dialect, int64_t row) {
  const bool is_empty = token.text.size == 0;
  const Bytes text = is_empty && token.is_quoted ? dialect.empty_value : token.text;
  const bool may_hide_null = text.size <= 2 * dialect.null_value.size;
  if (token.has_escapes && (may_hide_null || !holds_bytes(field))) return Verdict::Odd;
  if ((is_empty && !token.is_quoted) || equal_bytes(text, dialect.null_value)) {
    field.out.valid[row] = false;
    return Verdict::Sound;
  }
  if (!holds_bytes(field)) {
    const Verdict verdict = convert(text, field, dialect, row);
    field.out.valid[row] = verdict == Verdict::Sound;
    return verdict;
  }
  field.out.valid[row] = true;
  store(field.out, row, Bytes{text.data, token.has_escapes ? -text.size : text.size});
  // Spark encodes a binary value in the JVM's own character set.
  const bool is_plain =
      field.kind == FieldType::Text ? line.is_ascii || is_valid_utf8(text) : is_ascii(text);
  return is_plain ? Verdict::Sound : Verdict::Odd;
}

FERRO_INLINE Verdict store_fields(const ParseLines& args, const Line& line, int64_t row,
                                  bool& has_escapes) {
  const Dialect& dialect = args.dialect;
  if (line.has_nul || (line.has_line_break && !dialect.is_multi_line)) return Verdict::Odd;
  if (line.text.size > dialect.max_line_bytes) return Verdict::Odd;
  Verdict verdict = Verdict::Sound;
  int32_t index = 0, found = 0;
  for (Tokenizer tokens(line.text, dialect); !tokens.done(); ++index) {
    const bool is_wanted = found < args.wanted_count && args.wanted[found].index == index;
    Token token;
    if (!tokens.take(!is_wanted && dialect.fields < 0, token)) return Verdict::Odd;
    if (!is_wanted) continue;
    has_escapes |= token.has_escapes;
    verdict = greater(verdict, store_field(token, line, args.wanted[found++], dialect, row));
  }
  for (; found < args.wanted_count; ++found) args.wanted[found].out.valid[row] = false;
  if (index > dialect.max_fields) return Verdict::Odd;
  return greater(verdict, sound_if(dialect.fields < 0 || index == dialect.fields));
}

FERRO_INLINE void remove_escapes(const ParseLines& args, int64_t row) {
  for (int32_t i = 0; i < args.wanted_count; ++i) {
    const WantedField& field = args.wanted[i];
    if (!holds_bytes(field) || !field.out.valid[row]) continue;
    Bytes& view = static_cast<Bytes*>(field.out.values)[row];
    if (view.size < 0) {
      view.size = unescape(args.text + (view.data - args.text), -view.size, args.dialect);
    }
  }
}

enum class Fate { Kept, Dropped, Odd };

FERRO_INLINE Fate parse_line(const ParseLines& args, int64_t row) {
  const Dialect& dialect = args.dialect;
  const Line line = read_line(args.text + args.starts[row], dialect.line_end);
  if (line.is_blank || (dialect.comment != 0 && line.text.data[0] == dialect.comment)) {
    return Fate::Dropped;
  }
  // Spark counts lines without looking into them.
  if (args.wanted_count == 0 && dialect.fields < 0) return Fate::Kept;

  bool has_escapes = false;
  const Verdict verdict = store_fields(args, line, row, has_escapes);
  if (verdict == Verdict::Odd) return Fate::Odd;
  const bool is_malformed = verdict == Verdict::Malformed;
  if (is_malformed && dialect.on_malformed != OnMalformed::Keep) {
    return dialect.on_malformed == OnMalformed::Drop ? Fate::Dropped : Fate::Odd;
  }
  if (args.corrupt_record.values != nullptr) {
    const bool may_differ = has_escapes || line.has_line_break;
    if (is_malformed && (may_differ || !is_valid_utf8(line.text))) return Fate::Odd;
    store(args.corrupt_record, row, line.text);
    args.corrupt_record.valid[row] = is_malformed;
  }
  if (has_escapes) remove_escapes(args, row);
  return Fate::Kept;
}

}  // namespace csv

FERRO_LAUNCHER(parse_lines, ParseLines) {
  return for_each(stream, args.count, [=] FERRO_DEVICE(int64_t row) {
    const csv::Fate fate = csv::parse_line(args, row);
    args.is_kept[row] = fate == csv::Fate::Kept;
    args.is_odd[row] = fate == csv::Fate::Odd;
    if (fate == csv::Fate::Dropped) atomic_add(&args.tally->dropped, 1);
    if (fate == csv::Fate::Odd) atomic_add(&args.tally->odd, 1);
  });
}

}  // namespace FERRO_NAMESPACE
