// Time zones, from the JVM's own rules (`ZoneTable.scala` writes the table).
#pragma once

#include "parse/calendar.cuh"

namespace FERRO_NAMESPACE {

// Times are seconds since 1970, in UTC or on the zone's wall clock. Offsets are seconds east of
// UTC.
class Zone {
 public:
  // `table` is a constant of the program, and so aligned. It holds, in little-endian order: the
  // number of transitions, and the time from which they repeat every 400 years (both 64 bits); the
  // time of each (64 bits); and the offset before each and after the last (32 bits).
  FERRO_INLINE explicit Zone(Bytes table) : words_(reinterpret_cast<const int64_t*>(table.data)) {}

  FERRO_INLINE int32_t offset_at(int64_t utc) const {
    utc = fold(utc);
    return offset(count_while([&](int i) { return transition(i) <= utc; }));
  }

  FERRO_INLINE int64_t to_local(int64_t utc) const { return utc + offset_at(utc); }

  // A time in a gap moves forward by the gap's length, and one in an overlap is the earlier
  // instant.
  FERRO_INLINE int64_t to_utc(int64_t local) const {
    return local - offset(transitions_passed(fold(local)));
  }

  // The same, but an overlap takes the offset `preferred` if it is one of its two.
  FERRO_INLINE int64_t to_utc(int64_t local, int32_t preferred) const {
    return offset_at(local - preferred) == preferred ? local - preferred : to_utc(local);
  }

  // The first instant of a day. If midnight is in a gap, that is the gap's end.
  FERRO_INLINE int64_t start_of_day(int64_t days) const {
    const int64_t local = days * kSecondsPerDay;
    const int64_t folded = fold(local);
    const int next = transitions_passed(folded);
    const int64_t utc = local - offset(next);
    return next == count() ? utc : lesser(utc, transition(next) + (local - folded));
  }

 private:
  FERRO_INLINE int count() const { return words_[0]; }
  FERRO_INLINE int64_t transition(int i) const { return words_[2 + i]; }
  FERRO_INLINE int32_t offset(int i) const {
    return reinterpret_cast<const int32_t*>(words_ + 2 + count())[i];
  }

  // A time within the table at which the same rules hold.
  FERRO_INLINE int64_t fold(int64_t time) const {
    const int64_t start = words_[1];
    return time < start ? time : start + (time - start) % (kDaysPerEra * kSecondsPerDay);
  }

  // How many transitions, with their gaps and overlaps, are over at this wall-clock time.
  FERRO_INLINE int transitions_passed(int64_t local) const {
    return count_while(
        [&](int i) { return transition(i) + greater(offset(i), offset(i + 1)) <= local; });
  }

  template <class Test>
  FERRO_INLINE int count_while(Test test) const {
    int low = 0;
    for (int high = count(); low < high;) {
      const int middle = (low + high) / 2;
      if (test(middle)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const int64_t* words_;
};

}  // namespace FERRO_NAMESPACE
