package io.ferro.jni;

/**
 * The native library. Messages are CBOR, with the schema in {@code native/plan}; rows travel as
 * packed batches, described in {@code native/column/src/packed.rs}.
 *
 * <p>A native error or panic arrives as a {@code SparkException}; an exception thrown by a {@link
 * TaskHost} arrives as itself. Any thread may use an execution, one at a time. A handle
 * that is closed or busy raises an error and touches no memory.
 */
public final class Native {
  /** Longs for each id in what {@link #close} gives: rows, nanoseconds, bytes copied, peak, spilled. */
  public static final int METRICS_PER_ID = 5;

  /** Longs before those: bytes and rows of input, rows of resident blocks, peak, spilled. */
  public static final int TOTALS = 5;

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

  /**
   * The next batch, split by the plan's partitioning and compact, with null for an empty partition.
   * Null at the end.
   */
  public static native byte[][] nextPartitions(long execution);

  /** Runs a plan with a partitioning to its end and keeps the output on the device. */
  public static native void writeResident(long execution, int shuffleId, long mapId);

  /**
   * Of the map output so far: its rows, the bytes of its strings, its checksum, and then each
   * partition's size in bytes, which is 0 only if it is empty.
   */
  public static native long[] mapSummary(long execution);

  /** Stops the execution's work, even within a kernel. Any thread may call this at any time. */
  public static native void cancel(long execution);

  /**
   * Frees the execution. Gives its totals, and the metrics of each {@code Measured} id from 0 to the
   * highest. Gives null if it is closed already, or if it is busy, which cancels it.
   */
  public static native long[] close(long execution);

  /** A compact batch as a packed one. */
  public static native byte[] expand(byte[] compact);

  /** Frees a shuffle's resident map outputs. */
  public static native void dropShuffle(int shuffleId);

  /** Has a shuffle's resident map outputs spilled before anything else. */
  public static native void retireShuffle(int shuffleId);

  /** Frees a broadcast's rows and tables. A later task that needs them reads its slot again. */
  public static native void dropBroadcast(long id);

  /** Bytes: the device pool's limit, then what is in use on the device, the host and the disk. */
  public static native long[] usage();

  /** Whether a sticky CUDA error has left this process unable to use its GPU. */
  public static native boolean isGpuLost();
}
