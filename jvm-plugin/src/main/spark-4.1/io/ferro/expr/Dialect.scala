package io.ferro.expr

/** The shared rules and the kernels follow Spark 4.1. */
object Dialect extends Spark41Dialect
