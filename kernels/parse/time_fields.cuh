// Matches text against a pattern, as Java's strict parser does when it ignores case.
#pragma once

#include "parse/scanner.cuh"
#include "parse/time_pattern.cuh"

namespace FERRO_NAMESPACE::times {

using text::Scanner;

// The fields that a text has given so far, not yet checked against their ranges.
struct Fields {
  uint32_t given = 0;
  int32_t values[static_cast<int>(Field::Offset) + 1];

  FERRO_INLINE bool has(Field field) const { return given >> static_cast<int>(field) & 1; }

  FERRO_INLINE int32_t get(Field field, int32_t otherwise = 0) const {
    return has(field) ? values[static_cast<int>(field)] : otherwise;
  }

  // False if the field has another value already.
  FERRO_INLINE bool set(Field field, int32_t value) {
    if (get(field, value) != value) return false;
    given |= 1u << static_cast<int>(field);
    values[static_cast<int>(field)] = value;
    return true;
  }
};

// Numbers stop growing here, which is beyond every field's range.
constexpr int32_t kHugeNumber = 2'000'000'000;

// Java also takes the letters beyond ASCII whose other case is within it.
FERRO_NOINLINE bool take_ignoring_case(Scanner& in, uint8_t byte) {
  const int lower = text::ascii_lower(byte);
  if (in.take(lower) || in.take(text::ascii_upper(byte))) return true;
  const Bytes rest = in.rest();
  if (in.peek() < 0x80) return false;
  const text::Decoded next = text::decode_beyond_ascii(rest, text::Repair::Java);
  const int32_t c = next.code_point;
  const int twin = c == 0x130 || c == 0x131 ? 'i' : c == 0x17f ? 's' : c == 0x212a ? 'k' : -1;
  if (twin == lower) in.skip(next.length);
  return twin == lower;
}

FERRO_INLINE bool take_number(Scanner& in, const Step& step, int32_t& value) {
  const bool may_be_signed = step.kind == StepKind::Signed || step.kind == StepKind::Padded;
  const bool plus = step.kind == StepKind::Padded && in.take('+');
  const bool minus = may_be_signed && !plus && in.take('-');
  int digits = 0;
  for (Scanner ahead = in; digits < step.most + step.reserved && ahead.take_digit() >= 0;) ++digits;
  if (digits < step.least) return false;
  digits = greater<int>(step.least, digits - step.reserved);

  value = 0;
  for (int i = 0; i < digits; ++i) {
    value = lesser<int64_t>(int64_t{value} * 10 + in.take_digit(), kHugeNumber);
  }
  if (step.kind == StepKind::ShortYear) value += 2000;
  for (int i = digits; step.kind == StepKind::Fraction && i < 9; ++i) value *= 10;
  if (!minus) return step.kind != StepKind::Padded || plus == (digits > step.least);
  value = -value;
  return value != 0;
}

FERRO_INLINE bool take_name(Scanner& in, const Step& step, int32_t& value) {
  const bool is_month = step.field == Field::Month;
  for (value = is_month; value <= (is_month ? 12 : 1); ++value) {
    const Bytes name = name_of(step, value);
    Scanner ahead = in;
    int matched = 0;
    while (matched < name.size && take_ignoring_case(ahead, name.data[matched])) ++matched;
    if (matched == name.size) {
      in = ahead;
      return true;
    }
  }
  return false;
}

// Two digits below 60, or -1 with nothing taken.
FERRO_NOINLINE int take_offset_part(Scanner& in, bool after_colon) {
  Scanner ahead = in;
  if (after_colon && !ahead.take(':')) return -1;
  const int tens = ahead.take_digit(), ones = ahead.take_digit();
  if (tens < 0 || tens > 5 || ones < 0) return -1;
  in = ahead;
  return tens * 10 + ones;
}

FERRO_INLINE bool take_offset(Scanner& in, const Step& step, int32_t& value) {
  const int letters = step.least;
  const bool zulu = step.kind == StepKind::ZuluOffset;
  value = 0;
  if (zulu && in.take_letter('z')) return true;
  const bool minus = in.take('-');
  if (!minus && !in.take('+')) return false;
  // What is written for UTC is a whole offset, even if more digits follow.
  const auto is_utc = [&] { return !zulu && !minus && value == 0; };

  value = take_offset_part(in, false) * 3600;
  if (value < 0) return false;
  if (letters == 1 && is_utc()) return true;
  const int minutes = take_offset_part(in, has_colons(letters));
  if (minutes < 0 && letters > 1) return false;
  value += greater(minutes, 0) * 60;
  if (letters > 3 && !is_utc()) value += greater(take_offset_part(in, has_colons(letters)), 0);
  if (minus) value = -value;
  return true;
}

// Any step but a literal or a bracket.
FERRO_NOINLINE bool take_value(Scanner& in, const Step& step, int32_t& value) {
  if (step.kind >= StepKind::Offset) return take_offset(in, step, value);
  if (step.kind >= StepKind::ShortName) return take_name(in, step, value);
  return take_number(in, step, value);
}

// The bracket that closes the section which `step` is in.
FERRO_INLINE const Step* end_of_section(const Step* step) {
  for (int open = 1; open > 0;) {
    ++step;
    open += (step->kind == StepKind::Open) - (step->kind == StepKind::Close);
  }
  return step;
}

// False unless all of the text matches. A section that fails is undone, and never tried otherwise.
FERRO_NOINLINE bool match(Bytes text, Pattern pattern, Fields& fields) {
  struct {
    int64_t left;
    uint32_t given;
  } before[kMaxOpenSections];
  int open = 0;
  Scanner in(text, text::Blanks::None);
  for (const Step* step = pattern.begin(); step < pattern.end(); ++step) {
    bool matched = true;
    if (step->kind == StepKind::Open) {
      before[open++] = {in.rest().size, fields.given};
    } else if (step->kind == StepKind::Close) {
      --open;
    } else if (step->kind == StepKind::Literal) {
      matched = in.take(step->least) || take_ignoring_case(in, step->least);
    } else {
      int32_t value;
      matched = take_value(in, *step, value);
      // Java throws for such an offset, so not even an optional section survives it.
      if (matched && step->field == Field::Offset && greater(value, -value) >= 24 * 3600) {
        return false;
      }
      matched = matched && fields.set(step->field, value);
    }
    if (matched) continue;
    if (open-- == 0) return false;
    in = Scanner(text::slice(text, text.size - before[open].left, text.size), text::Blanks::None);
    fields.given = before[open].given;
    step = end_of_section(step);
  }
  return in.done();
}

}  // namespace FERRO_NAMESPACE::times
