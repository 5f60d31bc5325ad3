// A date and time pattern, as a list of steps (`TimePattern.scala` writes it). The steps are those
// of Java's `DateTimeFormatter`, in the US locale.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE::times {

enum class Field : uint8_t {
  Year,
  Month,
  Day,
  DayOfYear,
  Hour,             // 0 to 23
  ClockHour,        // 1 to 24
  HourOfHalf,       // 0 to 11
  ClockHourOfHalf,  // 1 to 12
  Half,             // 0 before noon, and then 1
  Minute,
  Second,
  Nanosecond,
  Offset,  // Seconds east of UTC.
  // These are only printed.
  Quarter,
  Weekday,  // Monday is 1.
};

enum class StepKind : uint8_t {
  Literal,    // The byte in `least`.
  Unsigned,   // From `least` to `most` digits.
  Signed,     // The same, after a minus if it is negative.
  Padded,     // The same, and after a plus if it has more than `least` digits.
  ShortYear,  // Two digits, which are read as a year from 2000.
  Fraction,   // The first `least` to `most` digits of the nanoseconds.
  ShortName,  // Three letters, or AM or PM.
  FullName,
  Offset,      // As `least` letters x.
  ZuluOffset,  // As `least` letters X, which write Z for UTC.
  Open,        // The brackets of an optional section.
  Close,
};

struct Step {
  StepKind kind;
  Field field;
  uint8_t least;
  uint8_t most;
  // The digits that a number leaves to the numbers that follow it without a separator.
  uint8_t reserved;
};

constexpr int kMaxOpenSections = 4;

class Pattern {
 public:
  FERRO_INLINE explicit Pattern(Bytes steps) : steps_(steps) {}

  FERRO_INLINE const Step* begin() const { return reinterpret_cast<const Step*>(steps_.data); }
  FERRO_INLINE const Step* end() const {
    return reinterpret_cast<const Step*>(steps_.data + steps_.size);
  }

 private:
  Bytes steps_;
};

FERRO_TABLE char kNames[][10] = {
    "January",   "February",  "March",   "April",    "May",      "June",   "July",
    "August",    "September", "October", "November", "December", "Monday", "Tuesday",
    "Wednesday", "Thursday",  "Friday",  "Saturday", "Sunday",   "AM",     "PM"};

// The name of a month, a weekday or a half of the day.
FERRO_INLINE Bytes name_of(const Step& step, int value) {
  const int index = value + (step.field == Field::Month ? -1 : step.field == Field::Half ? 19 : 11);
  const int most = step.kind == StepKind::ShortName ? 3 : 9;
  int size = 0;
  while (size < most && kNames[index][size] != 0) ++size;
  return {reinterpret_cast<const uint8_t*>(kNames[index]), size};
}

// Whether an offset of so many letters has colons.
FERRO_INLINE bool has_colons(int letters) { return letters == 3 || letters == 5; }

}  // namespace FERRO_NAMESPACE::times
