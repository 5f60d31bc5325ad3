package io.ferro.expr

import java.net.URI

import scala.util.Try

/** Where Spark's answers depend on the Java that it runs on. */
object ThisJava {

  /** A `Digits` of `kernels/expr/text/float_digits.cuh`. */
  val digits: Int = if (Runtime.version.feature < 19) 0 else 1

  /** Whether a decimal's exponent may be beyond an `Int`. */
  val takesAnyExponent: Boolean = Try(new java.math.BigDecimal("0e2147483648")).isSuccess

  /** Whether a number beyond an `Int` in an address is worse than bad syntax. Patch releases differ. */
  val failsOnHugeAddress: Boolean =
    Try(new URI("http://[::99999999999.1.1.1]")).failed.toOption.exists(
      _.isInstanceOf[NumberFormatException])
}
