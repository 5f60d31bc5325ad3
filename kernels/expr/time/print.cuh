// Prints a time by a pattern.
#pragma once

#include "expr/text/format.cuh"
#include "parse/time_pattern.cuh"

namespace FERRO_NAMESPACE::times {

// An instant as the clocks of its zone show it.
struct Reading {
  int64_t days;
  CivilDate date;
  int32_t second_of_day;
  int32_t micros;
  int32_t offset;
};

FERRO_INLINE int32_t value_of(Field field, const Reading& time) {
  const int32_t hour = time.second_of_day / 3600;
  switch (field) {
    case Field::Year:
      return time.date.year;
    case Field::Month:
      return time.date.month;
    case Field::Day:
      return time.date.day;
    case Field::DayOfYear:
      return day_of_year(time.days);
    case Field::Hour:
      return hour;
    case Field::ClockHour:
      return (hour + 23) % 24 + 1;
    case Field::HourOfHalf:
      return hour % 12;
    case Field::ClockHourOfHalf:
      return (hour + 11) % 12 + 1;
    case Field::Half:
      return hour / 12;
    case Field::Minute:
      return time.second_of_day / 60 % 60;
    case Field::Second:
      return time.second_of_day % 60;
    case Field::Nanosecond:
      return time.micros * 1000;
    case Field::Offset:
      return time.offset;
    case Field::Quarter:
      return (time.date.month + 2) / 3;
    default:
      return weekday_of(time.days) + 1;
  }
}

// Only four letters and more show seconds. What is then left may be no offset at all.
FERRO_INLINE void put_offset(text::Writer& out, const Step& step, int32_t offset) {
  const int letters = step.least;
  const int32_t size = greater(offset, -offset);
  const int32_t shown = letters < 4 ? size - size % 60 : size;
  if (shown == 0 && step.kind == StepKind::ZuluOffset) return out.put('Z');
  out.put(shown != 0 && offset < 0 ? '-' : '+');
  const int parts = shown % 60 != 0 ? 3 : letters > 1 || shown % 3600 != 0 ? 2 : 1;
  for (int part = 0, unit = 3600; part < parts; ++part, unit /= 60) {
    if (part > 0 && has_colons(letters)) out.put(':');
    out.put_digits(shown / unit % 60, 2);
  }
}

FERRO_NOINLINE void put_step(text::Writer& out, const Step& step, const Reading& time) {
  int32_t value = value_of(step.field, time);
  const uint32_t size = greater(value, -value);
  switch (step.kind) {
    case StepKind::Literal:
      return out.put(step.least);
    case StepKind::ShortYear:
      return out.put_digits(size, 2);
    case StepKind::Fraction:
      for (int digits = 9; digits > step.most; --digits) value /= 10;
      return out.put_digits(value, step.most);
    case StepKind::ShortName:
    case StepKind::FullName:
      return out.put_bytes(name_of(step, value));
    case StepKind::Offset:
    case StepKind::ZuluOffset:
      return put_offset(out, step, value);
    case StepKind::Open:
    case StepKind::Close:
      return;
    default:
      const int digits = text::count_digits(size);
      if (value < 0) out.put('-');
      if (value > 0 && step.kind == StepKind::Padded && digits > step.least) out.put('+');
      return out.put_digits(size, greater<int>(digits, step.least));
  }
}

FERRO_NOINLINE Bytes print(int64_t micros, Pattern pattern, Zone zone, TextHeap& heap) {
  const int64_t utc = floor_div(micros, kMicrosPerSecond);
  Reading time;
  time.offset = zone.offset_at(utc);
  time.days = floor_div(utc + time.offset, kSecondsPerDay);
  time.date = civil_from_days(time.days);
  time.second_of_day = floor_mod(utc + time.offset, kSecondsPerDay);
  time.micros = floor_mod(micros, kMicrosPerSecond);
  return text::build(heap, [&](text::Writer& out) {
    for (const Step& step : pattern) put_step(out, step, time);
  });
}

}  // namespace FERRO_NAMESPACE::times
