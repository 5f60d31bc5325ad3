// Exact arithmetic for the floats whose digits machine words cannot settle.
#pragma once

#include "common/portable.cuh"

namespace FERRO_NAMESPACE::text {

// An unsigned integer that is large enough for any double divided by a power of ten near it, once
// the factors of two that they share are gone: under 800 bits.
class BigUnsigned {
 public:
  // `value` × 5^`fives` × 2^`twos`. `value` is not zero.
  FERRO_INLINE BigUnsigned(uint64_t value, int fives, int twos) : size_(value >> 32 ? 2 : 1) {
    words_[0] = value;
    words_[1] = value >> 32;
    for (; fives >= 13; fives -= 13) multiply(1'220'703'125);
    for (; fives > 0; --fives) multiply(5);
    for (; twos > 0; twos -= 31) multiply(uint32_t{1} << lesser(twos, 31));
  }

  FERRO_INLINE bool is_zero() const { return size_ == 0; }

  FERRO_NOINLINE void multiply(uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < size_; ++i) {
      carry += uint64_t{words_[i]} * factor;
      words_[i] = carry;
      carry >>= 32;
    }
    if (carry != 0) words_[size_++] = carry;
  }

  // The sign of this + `addend` - `other`. A null `addend` is zero.
  FERRO_NOINLINE int compare(const BigUnsigned& other, const BigUnsigned* addend = nullptr) const {
    const int size = greater(greater(size_, other.size_), addend ? addend->size_ : 0);
    int64_t carry = 0;
    uint32_t any_bits = 0;
    for (int i = 0; i < size; ++i) {
      carry += word(i) + (addend ? addend->word(i) : 0) - other.word(i);
      any_bits |= carry;
      carry >>= 32;
    }
    return carry != 0 ? carry : any_bits != 0;
  }

  // Leaves the remainder, and returns the quotient, which should be small.
  FERRO_NOINLINE int divide(const BigUnsigned& divisor) {
    int quotient = 0;
    for (; compare(divisor) >= 0; ++quotient) {
      int64_t borrow = 0;
      for (int i = 0; i < size_; ++i) {
        borrow += word(i) - divisor.word(i);
        words_[i] = borrow;
        borrow >>= 32;
      }
      while (size_ > 0 && words_[size_ - 1] == 0) --size_;
    }
    return quotient;
  }

 private:
  FERRO_INLINE int64_t word(int i) const { return i < size_ ? words_[i] : 0; }

  uint32_t words_[26];
  int size_;
};

}  // namespace FERRO_NAMESPACE::text
