// The bytecode that `native/expr` compiles expressions to, and the launcher that runs it.
#pragma once

#include "common/types.h"

// A register holds a value or null. Every integer, date, timestamp, unscaled decimal and boolean is
// a 128-bit integer there, and every float a double. So integer operations do not overflow: `Check`
// or `Wrap` follows where a result may not fit its type.
//
// Comments give the operands, and after a semicolon the instruction's `parameter`.
enum class Opcode : uint8_t {
  // Columns and control. These see null operands.
  Load,            // ; column
  ColumnIsNull,    // ; column
  Store,           // value; column
  Move,            // value
  Null,            //
  Fail,            //
  IsNull,          // value
  Jump,            //
  JumpUnlessTrue,  // condition
  JumpIfValid,     // value
  JumpIfNull,      // value. A row that jumps has a null result.
  And,             // left, right. Jumps if the result is false.
  Or,              // left, right. Jumps if the result is true.
  Advance,         // index, count. Gives the next index, and jumps unless it is below the count.
  JumpBack,        // ; how many instructions

  // Folds. A null `next` leaves the accumulator as it is.
  ExtremeInteger,  // accumulator, next; 1 for the greater and -1 for the lesser
  ExtremeFloat,    //
  ExtremeBytes,    //
  Murmur3,         // accumulator, next; its Storage
  XxHash64,        //

  // From here on, a null operand gives null.
  Not,               // value
  CompareIntegers,   // left, right; the sum of kLess, kEqual and kGreater for which it holds
  CompareFloats,     //
  CompareBytes,      //
  InIntegers,        // value, ascending constants
  InFloats,          //
  InBytes,           // value, constants that ascend by size and then by content
  Add,               // left, right
  Subtract,          //
  Multiply,          //
  Quotient,          // dividend, divisor; Rounding. These three fail on zero.
  Remainder,         // dividend, divisor
  Pmod,              // dividend, divisor; the bits in which Java adds the divisor
  Abs,               // value
  Check,             // value, lowest, highest. Fails outside them.
  Wrap,              // value; bits to keep, at most 64
  BitAnd,            // left, right
  BitOr,             //
  BitXor,            //
  BitCount,          // value
  ShiftLeft,         // value, distance; the value's bits
  ShiftRight,        //
  ShiftUnsigned,     //
  FloatAdd,          // left, right
  FloatSubtract,     //
  FloatMultiply,     //
  FloatDivide,       // dividend, divisor; whether zero fails
  FloatAbs,          // value
  RoundToFloat32,    // value
  IntegerToFloat,    // a value of at most 64 bits; the Storage to round to
  FloatToInteger,    // value, lowest, highest; whether it fails outside them, or saturates
  SubstringOfText,   // text, position, length
  SubstringOfBytes,  //
  MightContain,      // a serialized bloom filter, value

  Primitive,  // any operands; its place in `native/plan/src/primitives.rs`
};

constexpr int32_t kLess = 1;
constexpr int32_t kEqual = 2;
constexpr int32_t kGreater = 4;

enum class Rounding : uint8_t { Down, HalfUp, HalfEven, Floor, Ceiling };

// As `skip`: a failure is an error, and ends the row.
constexpr int32_t kRaise = -1;

struct alignas(16) Instruction {
  Opcode opcode;
  uint8_t result;
  // The register that becomes null if the instruction fails.
  uint8_t caught;
  // Gives the opposite answer. Only for predicates of one value, such as `IsNull`.
  bool negated;
  int32_t parameter;
  // How many of the following instructions a row skips if it jumps or fails.
  int32_t skip;
  // Where in the program's `operands` this instruction's are: their count, and then each.
  int32_t operands;
};

// A kernel pays for the GPU registers and local memory of its largest function, used or not. So
// there are three, and a program runs on the smallest that has all it needs.
enum class Interpreter : uint8_t {
  Light,  // no loops, and no function that is worth a call
  Basic,  // also loops, and the primitives of decimals, maths, times and plain text
  Full,   // also those that are large or rare
};

constexpr int32_t kMostRegisters = 64;

struct Program {
  const Instruction* code;
  int32_t length;
  // At least one.
  int32_t registers;
  // A register's number, or the complement of a constant's.
  const int32_t* operands;
  // The bits of a `Value` each. No constant is null, and each string starts at a multiple of 16.
  const __int128* constants;
};

struct Report {
  // The first row that raised. Starts as the number of rows.
  int64_t failed_row;
  // Starts as zero. If it ends above `text_capacity`, all results are void.
  int64_t text_used;
  // Starts as zero. Belongs to `Watch`.
  int64_t next_look;
  // Start as zero, and become 1 if any row is.
  int64_t has_heavy;
  int64_t has_odd;
};

// Runs a program on each row. The results of a row that raises, or is heavy or odd, are left
// unwritten.
struct EvaluateArgs {
  Program program;
  Interpreter interpreter;
  int64_t rows;
  // What `Load` reads and `Store` writes.
  const ColumnView* columns;
  // May be null if the program neither raises, allocates text, nor watches the flag below.
  Report* report;
  uint8_t* text;
  int64_t text_capacity;
  // The task's flag, or null. Once that is raised, the kernel may stop, and all results are void.
  const int32_t* is_cancelled;
  // A row is *heavy* if it needs more work than this, in the units of `Watch`.
  int64_t budget;
  // A flag for each row, which starts as zero. Null if the program has no loop, text or odd rows.
  uint8_t* heavy;
  // Likewise. A row is *odd* if a function leaves it to Spark.
  uint8_t* odd;
};
FERRO_LAUNCHER(evaluate, EvaluateArgs);
