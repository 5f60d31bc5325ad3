// Functions of doubles. Their last bits are those of the device's library, not Java's. But users
// cut results to integers, so a power, root or logarithm that is exactly a round number is made
// exact.
#pragma once

#include "expr/primitive.cuh"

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

FERRO_NOINLINE double java_pow(double base, double exponent) {
  // C gives 1 for these.
  if (exponent != exponent || (fabs(base) == 1 && std::isinf(exponent))) return NAN;
  const double exact = exact_power(base, fabs(exponent));
  if (exact == exact) return exponent < 0 ? 1 / exact : exact;
  return exponent == 0.5 && base > 0 ? sqrt(base) : pow(base, exponent);
}

// Spark's own formulas, which lose digits where the library's would not. Beyond this, a square
// overflows.
constexpr double kHugeRoot = 1.3407807929942596e154;

FERRO_PRIMITIVE(Asinh, double x) {
  if (fabs(x) >= kHugeRoot) return copysign(log(fabs(x)) + log(2.0), x);
  return log(x + sqrt(x * x + 1));
}

FERRO_PRIMITIVE(Acosh, double x) {
  if (x >= kHugeRoot) return log(x) + log(2.0);
  return x < 1 ? NAN : log(x + sqrt(x * x - 1));
}

// Buckets count from 1 at `first`, which may be the greater bound.
FERRO_PRIMITIVE(WidthBucket, double value, double first, double last, int64_t count) {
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

FERRO_PRIMITIVE(Floor, double x) { return floor(x); }
FERRO_PRIMITIVE(Ceiling, double x) { return ceil(x); }
FERRO_PRIMITIVE(Rint, double x) { return rint(x); }
FERRO_PRIMITIVE(Signum, double x) { return x > 0 ? 1.0 : x < 0 ? -1.0 : x; }
FERRO_PRIMITIVE(Sqrt, double x) { return sqrt(x); }
FERRO_PRIMITIVE(Exp, double x) { return exp(x); }
FERRO_PRIMITIVE(Expm1, double x) { return expm1(x); }
FERRO_PRIMITIVE(Log, double x) { return x <= 0 ? Result::null() : log(x); }
FERRO_PRIMITIVE(Log1p, double x) { return x <= -1 ? Result::null() : log1p(x); }
FERRO_PRIMITIVE(Sin, double x) { return sin(x); }
FERRO_PRIMITIVE(Cos, double x) { return cos(x); }
FERRO_PRIMITIVE(Tan, double x) { return tan(x); }
FERRO_PRIMITIVE(Asin, double x) { return asin(x); }
FERRO_PRIMITIVE(Acos, double x) { return acos(x); }
FERRO_PRIMITIVE(Atan, double x) { return atan(x); }
FERRO_PRIMITIVE(Sinh, double x) { return sinh(x); }
FERRO_PRIMITIVE(Cosh, double x) { return cosh(x); }
FERRO_PRIMITIVE(Tanh, double x) { return tanh(x); }
FERRO_PRIMITIVE(Atanh, double x) { return 0.5 * (log1p(x) - log1p(-x)); }
FERRO_PRIMITIVE(Pow, double x, double y) { return java_pow(x, y); }

// Spark adds zero to drop the sign of -0.0.
FERRO_PRIMITIVE(Atan2, double y, double x) { return atan2(y + 0.0, x + 0.0); }

FERRO_PRIMITIVE(LogBase, double base, double x) {
  return base <= 0 || x <= 0 ? Result::null() : log(x) / log(base);
}

FERRO_PRIMITIVE(Log10, double x) {
  if (x <= 0) return Result::null();
  const double digits = log10(x);
  return java_pow(10, rint(digits)) == x ? rint(digits) : digits;
}

FERRO_PRIMITIVE(Cbrt, double x) {
  const double root = cbrt(x);
  return exact_power(rint(root), 3) == x ? rint(root) : root;
}

FERRO_PRIMITIVE(Hypot, double x, double y) {
  const double length = hypot(x, y), whole = rint(length);
  const bool exact = whole < 1e7 && exact_power(x, 2) + exact_power(y, 2) == whole * whole;
  return exact ? whole : length;
}

FERRO_PRIMITIVE(FloatRemainder, double dividend, double divisor) {
  return divisor == 0 ? Result::failure() : fmod(dividend, divisor);
}

FERRO_PRIMITIVE(FloatPmod, double dividend, double divisor, Storage storage) {
  if (divisor == 0) return Result::failure();
  const double rest = fmod(dividend, divisor), sum = rest + divisor;
  if (!(rest < 0)) return rest;
  return fmod(storage == Storage::Float32 ? static_cast<double>(static_cast<float>(sum)) : sum,
              divisor);
}

}  // namespace FERRO_NAMESPACE
