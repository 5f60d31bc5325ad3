package io.ferro.plan

/**
 * How many tasks suit a device. A task has a high fixed cost and kernels want large batches, so
 * little data gets one task, and more data gets one for each core, in as few waves as will do.
 */
object TaskCount {
  private val MinBytes = 16L << 20

  /** Bounds the work that a failed or slow task holds up. */
  private val MaxBytes = 2L << 30

  def forBytes(bytes: Long, cores: Int): Int = {
    val waves = roundUp(bytes, MaxBytes * cores)
    roundUp(bytes, MinBytes).min(waves * cores).max(1L).toInt
  }

  private def roundUp(amount: Long, unit: Long) = (amount + unit - 1) / unit
}
