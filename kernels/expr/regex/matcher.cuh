// Finds the matches of a pattern in one string by backtracking, and so in Java's order.
//
// An everyday row needs only the few frames that a matcher holds. One that needs more moves them to
// the text heap. One that takes many steps for its size starts to note, also there, each choice
// that it meets at each place, and never tries one again. So the time is linear in the text.
#pragma once

#include "expr/regex/pattern.cuh"
#include "expr/watch.cuh"

namespace FERRO_NAMESPACE::regex {

// A stretch of the text. A group that took no part is empty.
struct Span {
  int32_t begin, end;
};

// What to do when the steps ahead fail: resume at `step` from each place between `at` and `floor`.
// A negative `step` is the complement of a slot, which gets the value `at` back.
struct Frame {
  int32_t step, at, floor;
};

// If the heap is full, a matcher just finds no more. A watch that stops it calls the heap full.
class Matcher {
 public:
  // The text before `from` is not searched. `groups` is how many the pattern saves.
  FERRO_INLINE Matcher(Pattern pattern, int groups, JavaString text, TextHeap& heap, Watch& watch,
                       int32_t from = 0)
      : pattern_(pattern),
        text_(text),
        heap_(heap),
        watch_(watch),
        from_(from),
        saves_(2 * groups),
        next_(from) {
    frames_ = own_frames_;
  }

  Matcher(const Matcher&) = delete;

  // Group 0 is the match, and the others are numbered among those that are saved.
  FERRO_INLINE Span group(int number) const {
    return number == 0 ? match_ : Span{slots_[2 * number - 2], slots_[2 * number - 1]};
  }

  FERRO_INLINE void rewind() {
    next_ = from_;
    work_ = 0;
    if (tried_ != nullptr) memset(tried_, 0, tried_bytes());
  }

  FERRO_NOINLINE bool find() {
    const Step head = pattern_[0];
    const JavaString text = text_;
    const bool anchored = head.b != 0;
    for (int32_t start = next_; start <= text.size && !heap_.full;) {
      while (!anchored && head.rules_out(text, start)) ++start;
      const int32_t end = match_at(start);
      if (end >= 0) {
        match_ = {start, end};
        next_ = end > start ? end : end == text.size ? end + 1 : text.after_unit(end);
        forget(end);
        return true;
      }
      if (anchored || start == text.size) break;
      start = head.flag ? text.after_unit(start) : text.after_char(start);
    }
    return false;
  }

 private:
  static constexpr int kOwnFrames = 24;
  static constexpr int64_t kStepWork = 2;
  // How much work makes it worth noting what was tried.
  static constexpr int64_t kFreeWork = 512, kFreeWorkPerByte = 16;

  // Where the match that starts here ends, or -1.
  FERRO_INLINE int32_t match_at(int32_t at) {
    const Pattern pattern = pattern_;
    const JavaString text = text_;
    for (int i = 0; i < saves_; ++i) slots_[i] = 0;
    depth_ = 0;
    for (int32_t index = 1;;) {
      const Step step = pattern[index++];
      switch (step.action) {
        case Action::Char:
          at = pattern.take(step, text, at);
          break;
        case Action::Repeat:
          at = repeat(step, index, at);
          break;
        case Action::Fork:
          ++work_;
          index = step.rules_out(text, at) ? step.b : step.a;
          if (!is_new(step, at) || (index == step.a && !push({step.b, at, at}))) at = -1;
          break;
        case Action::Jump:
          index = step.a;
          break;
        case Action::Save:
          if (depth_ > 0 && !push({~step.a, slots_[step.a], 0})) return -1;
          slots_[step.a] = at;
          break;
        case Action::Accept:
          return at;
        default:
          if (Pattern::holds(pattern, index - 1, text, from_, at) == step.flag) at = -1;
          if (step.action != Action::Assert) index += step.a;
      }
      if (at < 0 && !backtrack(index, at)) return -1;
    }
  }

  // Takes as many characters as it may. One frame stands for all the ways to take fewer.
  FERRO_INLINE int32_t repeat(const Step& step, int32_t next_step, int32_t at) {
    const Pattern pattern = pattern_;
    const JavaString text = text_;
    for (int32_t i = 0; i < step.a && at >= 0; ++i) at = pattern.take(step, text, at);
    if (at < 0 || !is_new(step, at)) return -1;
    const int32_t floor = at;
    // Without a bound, it makes no difference where a repetition began.
    const bool notes_each = tried_ != nullptr && step.b == kUnbounded;
    for (int32_t count = step.a; count < step.b; ++count) {
      const int32_t next = pattern.take(step, text, at);
      if (next < 0) break;
      if (notes_each && !note(step, next)) {
        if (!step.flag) return -1;
        break;
      }
      at = next;
    }
    work_ += 1 + at - floor;
    watch_.count(at - floor);
    if (!step.flag || at == floor) return at;
    return push({next_step, greater(text.before_char(at), floor), floor}) ? at : -1;
  }

  FERRO_INLINE bool backtrack(int32_t& index, int32_t& at) {
    heap_.full |= watch_.stops(kStepWork);
    for (; depth_ > 0 && !heap_.full; --depth_) {
      Frame& frame = frames_[depth_ - 1];
      if (frame.step < 0) {
        slots_[~frame.step] = frame.at;
        continue;
      }
      index = frame.step;
      at = frame.at;
      if (at == frame.floor) {
        --depth_;
      } else {
        frame.at = greater(text_.before_char(at), frame.floor);
      }
      return true;
    }
    return false;
  }

  FERRO_INLINE bool push(Frame frame) {
    if (depth_ == capacity_ && !grow()) return false;
    frames_[depth_++] = frame;
    return true;
  }

  FERRO_NOINLINE bool grow() {
    Frame* const larger = heap_.allocate_array<Frame>(4 * capacity_);
    if (larger == nullptr) return false;
    for (int64_t i = 0; i < depth_; ++i) larger[i] = frames_[i];
    frames_ = larger;
    capacity_ *= 4;
    return true;
  }

  // False if this choice was met here before. It failed then, since no loop can go round in place.
  FERRO_INLINE bool is_new(const Step& step, int32_t at) {
    if (tried_ != nullptr) return note(step, at);
    return work_ <= kFreeWork + kFreeWorkPerByte * text_.size || start_noting();
  }

  FERRO_NOINLINE bool start_noting() {
    choices_ = pattern_[0].a;
    tried_ = heap_.allocate(tried_bytes());
    if (tried_ != nullptr) memset(tried_, 0, tried_bytes());
    return tried_ != nullptr;
  }

  FERRO_INLINE int64_t tried_bytes() const {
    return ((int64_t{text_.size} + 1) * choices_ + 7) / 8;
  }

  FERRO_INLINE bool note(const Step& step, int32_t at) {
    const uint64_t bit = at * choices_ + step.choice;
    const uint8_t before = tried_[bit / 8];
    tried_[bit / 8] = before | 1 << bit % 8;
    return (before >> bit % 8 & 1) == 0;
  }

  // The choices that led to a match did not fail, and the next search can meet those at its end.
  FERRO_INLINE void forget(int32_t at) {
    for (int64_t bit = at * choices_; tried_ != nullptr && bit < (at + 1) * choices_; ++bit) {
      tried_[bit / 8] &= ~(1 << bit % 8);
    }
  }

  const Pattern pattern_;
  const JavaString text_;
  TextHeap& heap_;
  Watch& watch_;
  const int32_t from_;
  const int saves_;
  int32_t next_;

  Span match_;
  int32_t slots_[kSlots];

  Frame* frames_;
  int64_t depth_ = 0, capacity_ = kOwnFrames;
  Frame own_frames_[kOwnFrames];

  int64_t work_ = 0;
  int64_t choices_ = 0;
  uint8_t* tried_ = nullptr;
};

}  // namespace FERRO_NAMESPACE::regex
