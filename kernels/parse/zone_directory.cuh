// Every time zone that the JVM knows, by name (`ZoneDirectory.scala` writes the table). A string
// that is cast to a timestamp may name any of them.
#pragma once

#include "common/values.cuh"
#include "parse/zone.cuh"

namespace FERRO_NAMESPACE::text {

// A change of offset that happens every year, as in Java's `ZoneOffsetTransitionRule`.
struct YearlyChange {
  int32_t month;
  int32_t day;      // Counts back from the month's end if negative, and so does the search for...
  int32_t weekday;  // ...this weekday. Monday is 0, and -1 is any.
  int32_t seconds;  // After midnight UTC of the day found.
  int32_t offset_before;
  int32_t offset_after;

  FERRO_INLINE int64_t instant_in(int32_t year) const {
    const int32_t of_month = day < 0 ? days_in_month(year, month) + 1 + day : day;
    int64_t days = days_from_civil({year, month, of_month});
    if (weekday >= 0) {
      days += day < 0 ? -floor_mod(weekday_of(days) - weekday, 7)
                      : floor_mod(weekday - weekday_of(days), 7);
    }
    return days * kSecondsPerDay + seconds;
  }
};

// A zone's rules. The yearly changes follow this header, and a `Zone` table of its history follows
// them. Listing 400 years of changes, as a lone `Zone` does, would take megabytes for all zones.
struct ZoneRules {
  int64_t history_end;  // The last transition of the history.
  int64_t change_count;

  // The offset at a UTC time or, if `wall_clock`, the one that `Zone::to_utc` would subtract.
  FERRO_NOINLINE int32_t offset(int64_t time, bool wall_clock) const {
    const auto* changes = reinterpret_cast<const YearlyChange*>(this + 1);
    const Zone history({reinterpret_cast<const uint8_t*>(changes + change_count), 0});
    int32_t found = wall_clock ? time - history.to_utc(time) : history.offset_at(time);
    if (time <= history_end + kSecondsPerDay) return found;
    const int32_t year = civil_from_days(floor_div(time, kSecondsPerDay)).year;
    for (int i = 0; i < change_count; ++i) {
      const YearlyChange& change = changes[i];
      const int32_t lead = wall_clock ? greater(change.offset_before, change.offset_after) : 0;
      if (time < change.instant_in(year) + lead) return change.offset_before;
      found = change.offset_after;
    }
    return found;
  }
};

// The table starts with the number of names (32 bits). Then comes an entry for each, in the order
// of their bytes. Places are offsets into the table, and those of rules are aligned.
struct ZoneEntry {
  int32_t name_at;
  int32_t name_size;
  int32_t rules_at;
};

// Null if no zone has this name.
FERRO_NOINLINE const ZoneRules* find_zone(Bytes directory, Bytes name) {
  const auto* count = reinterpret_cast<const int32_t*>(directory.data);
  const auto* entries = reinterpret_cast<const ZoneEntry*>(count + 1);
  for (int32_t low = 0, high = *count; low < high;) {
    const int32_t middle = (low + high) / 2;
    const ZoneEntry& entry = entries[middle];
    const int order = compare_bytes(name, {directory.data + entry.name_at, entry.name_size});
    if (order == 0) return reinterpret_cast<const ZoneRules*>(directory.data + entry.rules_at);
    if (order > 0) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return nullptr;
}

}  // namespace FERRO_NAMESPACE::text
