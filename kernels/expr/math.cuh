// Functions of doubles. Their last bits are those of the device's library, not Java's. But users
// cut results to integers, so a power, root or logarithm that is exactly a round number is made
// exact.
#pragma once

#include "expr/call.cuh"

namespace FERRO_NAMESPACE {

// `base` to a small whole power, or NaN if the result would have to be rounded.
FERRO_NOINLINE double exact_power(double base, double exponent) {
  if (!(exponent >= 0 && exponent <= 64 && exponent == floor(exponent))) return NAN;
  double power = 1;
  for (int i = 0; i < exponent; ++i) {
    const double next = power * base;
    if (fma(power, base, -next) != 0 || fabs(next) < 1e-290) return NAN;
    power = next;
  }
  return power;
}

FERRO_INLINE double java_pow(double base, double exponent) {
  // C gives 1 for these.
  if (exponent != exponent || (fabs(base) == 1 && std::isinf(exponent))) return NAN;
  const double exact = exact_power(base, fabs(exponent));
  if (exact == exact) return exponent < 0 ? 1 / exact : exact;
  return exponent == 0.5 && base > 0 ? sqrt(base) : pow(base, exponent);
}

// Spark's own formulas, which lose digits where the library's would not. Beyond this, a square
// overflows.
constexpr double kHugeRoot = 1.3407807929942596e154;

FERRO_INLINE double spark_asinh(double x) {
  if (fabs(x) >= kHugeRoot) return copysign(log(fabs(x)) + log(2.0), x);
  return log(x + sqrt(x * x + 1));
}

FERRO_INLINE double spark_acosh(double x) {
  if (x >= kHugeRoot) return log(x) + log(2.0);
  return x < 1 ? NAN : log(x + sqrt(x * x - 1));
}

// Buckets count from 1 at `first`, which may be the greater bound.
FERRO_NOINLINE Result width_bucket(double value, double first, double last, int64_t count) {
  if (count <= 0 || count == INT64_MAX || value != value || first == last || first - first != 0 ||
      last - last != 0) {
    return Result::null();
  }
  const bool ascends = first < last;
  if (ascends ? value < first : value > first) return 0;
  if (ascends ? value >= last : value <= last) return count + 1;
  const double before = count * fabs(value - first) / fabs(last - first);
  // Java's cast saturates, and its sum then wraps around.
  if (before >= 0x1p63) return INT64_MIN;
  return before == before ? static_cast<int64_t>(before) + 1 : 1;
}

FERRO_NOINLINE Result call_math(const Call& call) {
  const double x = call[0].real, y = call[call.count - 1].real;
  switch (static_cast<MathOpcode>(call.parameter)) {
    case MathOpcode::Floor:
      return floor(x);
    case MathOpcode::Ceiling:
      return ceil(x);
    case MathOpcode::Rint:
      return rint(x);
    case MathOpcode::Signum:
      return x > 0 ? 1.0 : x < 0 ? -1.0 : x;
    case MathOpcode::Sqrt:
      return sqrt(x);
    case MathOpcode::Cbrt: {
      const double root = cbrt(x);
      return exact_power(rint(root), 3) == x ? rint(root) : root;
    }
    case MathOpcode::Pow:
      return java_pow(x, y);
    case MathOpcode::Hypot: {
      const double length = hypot(x, y), whole = rint(length);
      const bool exact = whole < 1e7 && exact_power(x, 2) + exact_power(y, 2) == whole * whole;
      return exact ? whole : length;
    }
    case MathOpcode::Exp:
      return exp(x);
    case MathOpcode::Expm1:
      return expm1(x);
    case MathOpcode::Log:
      return x <= 0 ? Result::null() : log(x);
    case MathOpcode::Log10: {
      if (x <= 0) return Result::null();
      const double digits = log10(x);
      return java_pow(10, rint(digits)) == x ? rint(digits) : digits;
    }
    case MathOpcode::Log1p:
      return x <= -1 ? Result::null() : log1p(x);
    case MathOpcode::LogBase:
      return x <= 0 || y <= 0 ? Result::null() : log(y) / log(x);
    case MathOpcode::Sin:
      return sin(x);
    case MathOpcode::Cos:
      return cos(x);
    case MathOpcode::Tan:
      return tan(x);
    case MathOpcode::Asin:
      return asin(x);
    case MathOpcode::Acos:
      return acos(x);
    case MathOpcode::Atan:
      return atan(x);
    case MathOpcode::Atan2:
      // Spark adds zero to drop the sign of -0.0.
      return atan2(x + 0.0, y + 0.0);
    case MathOpcode::Sinh:
      return sinh(x);
    case MathOpcode::Cosh:
      return cosh(x);
    case MathOpcode::Asinh:
      return spark_asinh(x);
    case MathOpcode::Acosh:
      return spark_acosh(x);
    case MathOpcode::Atanh:
      return 0.5 * (log1p(x) - log1p(-x));
    case MathOpcode::WidthBucket:
      return width_bucket(x, call[1].real, call[2].real, call[3].int64());
    default:
      return tanh(x);
  }
}

FERRO_NOINLINE Result call_float_remainder(Opcode opcode, const Call& call) {
  const double divisor = call[1].real;
  if (divisor == 0) return Result::failure();
  const double rest = fmod(call[0].real, divisor);
  if (opcode == Opcode::FloatRemainder || !(rest < 0)) return rest;
  const double sum = rest + divisor;
  const bool narrow = static_cast<Storage>(call.parameter) == Storage::Float32;
  return fmod(narrow ? static_cast<double>(static_cast<float>(sum)) : sum, divisor);
}

}  // namespace FERRO_NAMESPACE
