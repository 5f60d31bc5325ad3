// Runs the CSV kernels on random bytes, dialects and patterns, in allocations of exact size.

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "csv/lines.cu"
#include "csv/parse.cu"

namespace {

using namespace ferro_host;
using Buffer = std::vector<uint8_t>;

std::mt19937_64 generator;

int below(int limit) { return generator() % limit; }

template <class T>
T one_of(std::initializer_list<T> choices) {
  return choices.begin()[below(choices.size())];
}

void require(bool holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "csv fuzz: %s\n", what);
  abort();
}

Bytes word(const char* text) {
  return {reinterpret_cast<const uint8_t*>(text), int64_t(strlen(text))};
}

Buffer random_text(LineEnd end) {
  std::string text;
  for (int parts = below(300); parts > 0; --parts) {
    text += below(12) == 0 ? std::string(1, char(below(256)))
            : below(8) == 0
                ? std::string(below(45), '0' + below(10))
                : one_of({",",  ",",    ",",    "\"",       "\"",         "\\",        " ",
                          "\n", "\r\n", "~",    "-",        "+",          ".",         ":",
                          "e",  "1",    "12",   "true",     "NaN",        "0x",        "Sep",
                          "PM", "Z",    "\xc3", "\xe2\x84", "2021-03-14", "T02:30:00", "+05:30"});
  }
  if (end.first != 0) text += end.first;
  text += end.last == 0 ? '\n' : end.last;
  return {text.begin(), text.end()};
}

// Any steps that a parsed pattern can have, with the last ones in an optional section.
std::vector<times::Step> random_pattern() {
  using enum times::StepKind;
  std::vector<times::Step> steps;
  for (int count = below(5); count >= 0; --count) {
    const auto field = times::Field(below(int(times::Field::Nanosecond)));
    const uint8_t few = 1 + below(5), reserved = below(9);
    steps.push_back(
        one_of<times::Step>({{Literal, {}, one_of<uint8_t>({'-', ':', 's', 'K'})},
                             {Unsigned, field, few, few},
                             {Signed, field, 1, 19, reserved},
                             {Padded, times::Field::Year, 4, 19, reserved},
                             {Fraction, times::Field::Nanosecond, 1, 9},
                             {FullName, times::Field::Month},
                             {ShortName, times::Field::Half},
                             {one_of({Offset, ZuluOffset}), times::Field::Offset, few}}));
  }
  steps.insert(steps.begin() + below(steps.size()), {Open});
  steps.push_back({Close});
  return {steps.begin(), steps.end()};
}

Dialect random_dialect() {
  static const int32_t no_zones = 0;
  return {.null_value = word(one_of({"", "1"})),
          .empty_value = word(one_of({"", "12"})),
          .nan = word("NaN"),
          .positive_infinity = word("Inf"),
          .negative_infinity = word("-Inf"),
          .utc_names = {reinterpret_cast<const uint8_t*>(&no_zones), sizeof no_zones},
          .fields = below(5) - 1,
          .max_fields = 12,
          .max_line_bytes = 200,
          .line_end = one_of<LineEnd>({{0, 0}, {'\r', '\n'}, {0, '~'}}),
          .separator = one_of<uint8_t>({',', ',', ' '}),
          .quote = one_of<uint8_t>({'"', '"', 0}),
          .escape = one_of<uint8_t>({'\\', '"', 0}),
          .comment = one_of<uint8_t>({'+', 0}),
          .trims_leading = below(2) == 0,
          .trims_trailing = below(2) == 0,
          .empty_is_null = below(2) == 0,
          .on_malformed = OnMalformed(below(3))};
}

std::vector<int32_t> find_lines(const Buffer& text, LineEnd end) {
  const int64_t tiles = (text.size() + kTileBytes - 1) / kTileBytes;
  std::vector<uint64_t> marks(tiles);
  std::vector<int64_t> counts(tiles + 1);
  ferro_host_mark_lines({{text.data(), int64_t(text.size())}, end, marks.data(), counts.data()},
                        {});
  std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), int64_t{0});
  std::vector<int32_t> starts(counts.back());
  ferro_host_list_lines({marks.data(), counts.data(), tiles, starts.data()}, {});
  return starts;
}

struct Column {
  FieldType kind;
  Storage storage;
  Buffer values, valid;

  Column(FieldType kind, size_t rows) : kind(kind), valid(rows) {
    using enum Storage;
    const Storage storages[] = {
        Bytes, Bytes, Int8, Storage(below(4)), one_of({Float32, Float64}), Int128, Int32,
        Int64, Int64, Int64};
    storage = storages[int(kind)];
    values.resize(rows * width_of(storage));
  }

  ColumnOut out() { return {values.data(), valid.data(), storage}; }
};

// Gives the number of lines that were kept.
int64_t parse_random_text() {
  static const int64_t utc[] = {0, INT64_MAX, 0};
  const Dialect dialect = random_dialect();
  Buffer text = random_text(dialect.line_end);
  const std::vector<int32_t> starts = find_lines(text, dialect.line_end);
  const int32_t lines = starts.size();

  const auto pattern = random_pattern();
  const TimeSyntax time{{reinterpret_cast<const uint8_t*>(pattern.data()),
                         int64_t(pattern.size() * sizeof pattern[0])},
                        {reinterpret_cast<const uint8_t*>(utc), sizeof utc},
                        below(2) == 0,
                        below(2) == 0,
                        below(4) == 0};
  std::vector<Column> columns;
  for (int count = below(4); count > 0; --count) columns.emplace_back(FieldType(below(10)), lines);
  std::vector<WantedField> wanted;
  for (Column& column : columns) {
    const uint8_t precision = 1 + below(38), scale = below(precision + 1);
    const int32_t index = (wanted.empty() ? 0 : wanted.back().index + 1) + below(2);
    wanted.push_back({time, column.out(), index, column.kind, precision, scale});
  }
  const bool has_corrupt_record = !wanted.empty() && below(2) == 0;
  Column corrupt_record(FieldType::Text, lines);
  Buffer is_kept(lines), is_odd(lines);
  Tally tally{};
  ferro_host_parse_lines(
      {dialect, text.data(), starts.data(), lines, wanted.data(), int32_t(wanted.size()),
       has_corrupt_record ? corrupt_record.out() : ColumnOut{}, is_kept.data(), is_odd.data(),
       &tally},
      {});

  const int64_t kept = std::accumulate(is_kept.begin(), is_kept.end(), 0);
  require(kept + tally.dropped + tally.odd == lines, "the tally is wrong");
  columns.push_back(corrupt_record);
  for (const Column& column : columns) {
    for (int32_t row = 0; column.storage == Storage::Bytes && row < lines; ++row) {
      if (!is_kept[row] || !column.valid[row]) continue;
      const Bytes view = reinterpret_cast<const Bytes*>(column.values.data())[row];
      require(view.size >= 0 && text::is_valid_utf8(view), "a string that was kept is not UTF-8");
    }
  }
  return kept;
}

}  // namespace

int main(int count, char** arguments) {
  const int texts = count > 1 ? atoi(arguments[1]) : 1;
  int64_t kept = 0;
  for (int seed = 0; seed < texts; ++seed) {
    generator.seed(seed);
    kept += parse_random_text();
  }
  printf("%d texts, %ld lines kept\n", texts, kept);
}
