// The state of the rows that a thread interprets together: their registers, and which of them are
// awake. A row that jumps forward simply sleeps until the others reach its target.
//
// On the GPU a thread has one row, and the lanes of a warp wait for each other in the same way.
// Left to themselves they would part at the first branch or loop, and run the rest of the program
// one by one.
#pragma once

#include "expr/call.cuh"

namespace FERRO_NAMESPACE {

// An operand, for each row of a tile.
#ifdef __CUDACC__
// A copy, since a pointer to either kind of memory takes three times the instructions.
struct Operand {
  Value value;
  int valid;

  static FERRO_INLINE Operand of(const Value* at, const uint8_t* valid) { return {*at, *valid}; }
  static FERRO_INLINE Operand constant(const Value* at) { return {*at, 1}; }

  FERRO_INLINE const Value& operator[](int) const { return value; }
  FERRO_INLINE bool is_valid(int) const { return valid != 0; }
};
#else
struct Operand {
  const Value* values;
  // Null for a constant, which has one value for all rows.
  const uint8_t* valid;

  static FERRO_INLINE Operand of(const Value* at, const uint8_t* valid) { return {at, valid}; }
  static FERRO_INLINE Operand constant(const Value* at) { return {at, nullptr}; }

  FERRO_INLINE const Value& operator[](int row) const { return values[valid == nullptr ? 0 : row]; }
  FERRO_INLINE bool is_valid(int row) const { return valid == nullptr || valid[row] != 0; }
};
#endif

class Tile {
 public:
  FERRO_INLINE Tile(const EvaluateArgs& args, int64_t first_row, Value* values, uint8_t* valid)
      : program_(args.program),
        report_(args.report),
        first_row_(first_row),
        rows_(lesser<int64_t>(kTileRows, args.rows - first_row)),
        values_(values),
        valid_(valid) {
    for (int row = 0; row < kTileRows; ++row) resume_at_[row] = 0;
    if (rows_ <= 0) abandon(0);
  }

  // Moves to the next instruction that some row runs. Returns false at the program's end. All
  // lanes of a warp must call it together.
  FERRO_INLINE bool advance() {
    if constexpr (kTileRows == 1) {
      at_ = warp_min(resume_at_[0]);
      awake_count_ = resume_at_[0] == at_;
      resume_at_[0] += awake_count_;
    } else {
      at_ = awake_count_ == 0 ? next_wake_ : at_ + 1;
      while (at_ >= next_wake_ && at_ < program_.length) {
        wake();
        if (awake_count_ == 0) at_ = next_wake_;
      }
    }
    if (at_ >= program_.length) return false;
    instruction_ = program_.code[at_];
    return true;
  }

  FERRO_INLINE bool is_asleep() const { return awake_count_ == 0; }
  FERRO_INLINE const Instruction& instruction() const { return instruction_; }
  FERRO_INLINE int64_t first_row() const { return first_row_; }
  FERRO_INLINE int operand_count() const { return program_.operands[instruction_.operands]; }

  FERRO_INLINE Operand operand(int i) const {
    const int32_t operand = operands()[i];
    if (operand < 0) return Operand::constant(constants() + static_cast<uint32_t>(~operand));
    return Operand::of(values_ + operand * kRegisterCells, valid_ + operand * kRegisterCells);
  }

  FERRO_INLINE Call call(int row) const {
    return {operand_count(), operands(), constants(), values_ + row, valid_ + row};
  }

  // Runs `body(row)` for each row that is awake.
  template <class Body>
  FERRO_INLINE void each(Body body) const {
    if constexpr (kTileRows == 1) {
      body(0);
    } else {
      for (int i = 0, count = awake_count_; i < count; ++i) body(awake_[i]);
    }
  }

  // Sets each row's result to `function(row)`.
  template <class Function>
  FERRO_INLINE void compute(Function function) {
    Value* const values = values_ + instruction_.result * kRegisterCells;
    uint8_t* const valid = valid_ + instruction_.result * kRegisterCells;
    each([&](int row) {
      const Result result = function(row);
      values[row] = result.value;
      valid[row] = result.outcome == Outcome::Valid;
      if (result.outcome == Outcome::Failed) fail(row);
    });
  }

  // Sets each row's result to `function` of the first operands' values, or to null if one is null.
  template <class Function>
  FERRO_INLINE void unary(Function function) {
    const Operand a = operand(0);
    compute([&](int row) { return a.is_valid(row) ? Result(function(a[row])) : Result::null(); });
  }

  template <class Function>
  FERRO_INLINE void binary(Function function) {
    const Operand a = operand(0), b = operand(1);
    compute([&](int row) {
      return a.is_valid(row) && b.is_valid(row) ? Result(function(a[row], b[row])) : Result::null();
    });
  }

  template <class Function>
  FERRO_INLINE void ternary(Function function) {
    const Operand a = operand(0), b = operand(1), c = operand(2);
    compute([&](int row) {
      const bool valid = a.is_valid(row) && b.is_valid(row) && c.is_valid(row);
      return valid ? Result(function(a[row], b[row], c[row])) : Result::null();
    });
  }

  FERRO_INLINE void set(int row, const Value& value, bool valid) {
    values_[instruction_.result * kRegisterCells + row] = value;
    valid_[instruction_.result * kRegisterCells + row] = valid;
  }

  template <class Test>
  FERRO_INLINE void jump_if(Test test) {
    const int target = at_ + 1 + instruction_.skip;
    if constexpr (kTileRows == 1) {
      if (test(0)) resume_at_[0] = target;
    } else {
      // Without a branch, since the test is unpredictable.
      int staying = 0;
      each([&](int row) {
        const bool jumps = test(row);
        resume_at_[row] = target * jumps;
        awake_[staying] = row;
        staying += !jumps;
      });
      if (staying < awake_count_) next_wake_ = lesser(next_wake_, target);
      awake_count_ = staying;
    }
  }

  // For the end of a loop, where every row that sleeps has left the loop.
  FERRO_INLINE void jump_back(int distance) {
    at_ -= distance + 1;
    each([&](int row) { resume_at_[row] = at_ + 1; });
  }

  // Runs no more of the program on this row.
  FERRO_INLINE void abandon(int row) { sleep(row, program_.length); }

 private:
  FERRO_INLINE const int32_t* operands() const {
    return program_.operands + instruction_.operands + 1;
  }

  FERRO_INLINE const Value* constants() const {
    return reinterpret_cast<const Value*>(program_.constants);
  }

  FERRO_INLINE void fail(int row) {
    if (instruction_.skip == kRaise) {
      atomic_min(&report_->failed_row, first_row_ + row);
      return abandon(row);
    }
    valid_[instruction_.caught * kRegisterCells + row] = 0;
    sleep(row, at_ + 1 + instruction_.skip);
  }

  FERRO_INLINE void sleep(int row, int until) {
    resume_at_[row] = until;
    next_wake_ = at_ + 1;
  }

  FERRO_INLINE void wake() {
    int count = 0, next = program_.length;
    for (int row = 0; row < rows_; ++row) {
      const bool awake = resume_at_[row] <= at_;
      awake_[count] = row;
      count += awake;
      next = lesser(next, awake ? next : resume_at_[row]);
    }
    awake_count_ = count;
    next_wake_ = next;
  }

  const Program program_;
  Report* const report_;
  const int64_t first_row_;
  const int rows_;
  Value* const values_;
  uint8_t* const valid_;

  Instruction instruction_;
  int at_ = -1;
  int resume_at_[kTileRows];
  int awake_count_ = 0;
  // Only a tile of many rows uses these. `awake_` is right until the program reaches `next_wake_`.
  int awake_[kTileRows];
  int next_wake_ = 0;
};

}  // namespace FERRO_NAMESPACE
