package io.ferro.jni;

/**
 * The native library. Messages are CBOR, with the schema in {@code native/plan}; rows travel as
 * packed batches, described in {@code native/column/src/packed.rs}.
 *
 * <p>A native error or panic arrives as a {@code SparkException}; an exception thrown by a {@link
 * TaskHost} arrives as itself. An execution belongs to the thread that opened it. A handle that is
 * closed, or used on another thread, raises an error and touches no memory.
 */
public final class Native {
  /** Longs for each id in {@link #metrics}: rows, nanoseconds, bytes copied, peak, spilled. */
  public static final int METRICS_PER_ID = 5;

  private Native() {}

  /**
   * Opens the device that a {@code Config} names, in place of any earlier one, and describes it in
   * one line that starts with {@code cuda} or {@code host}. Logs go to SLF4J as {@code io.ferro}.
   */
  public static native String start(byte[] config);

  /** Drops every broadcast and shuffle output, and the device once no task uses it. */
  public static native void stop();

  /** Prepares a {@code Plan}, without reading any input. */
  public static native long open(byte[] plan, TaskHost host, long taskId);

  /**
   * Computes the next batch and keeps it as the current one. Gives its rows (never 0), or -1. A
   * batch that is {@code forHost} is small enough to be packed.
   */
  public static native int next(long execution, boolean forHost);

  /** The current batch, packed. */
  public static native byte[] pack(long execution);

  /** The current batch split by the plan's partitioning and packed; null for an empty partition. */
  public static native byte[][] packPartitions(long execution);

  /**
   * Runs a plan with a partitioning to its end and keeps the output on the device. Gives each
   * partition's size in bytes, which is 0 only if it is empty, followed by the total of rows.
   */
  public static native long[] writeResident(long execution, int shuffleId, long mapId);

  /** Totals so far for each {@code Measured} id from 0 to the highest. */
  public static native long[] metrics(long execution);

  /** Frees the execution. Does nothing if it is closed already. */
  public static native void close(long execution);

  /**
   * Partitions {@code start} until {@code end} of a resident map output, as packed batches, or null
   * if this executor does not have it.
   */
  public static native byte[][] packResident(int shuffleId, long mapId, int start, int end);

  /** Frees a shuffle's resident map outputs. */
  public static native void dropShuffle(int shuffleId);

  /** Frees a broadcast's rows and tables. A later task that needs them reads its slot again. */
  public static native void dropBroadcast(long id);

  /** Bytes: the device pool's limit, then what is in use on the device, the host and the disk. */
  public static native long[] usage();

  /** Whether a sticky CUDA error has left this process unable to use its GPU. */
  public static native boolean isGpuLost();
}
