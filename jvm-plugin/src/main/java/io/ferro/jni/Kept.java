package io.ferro.jni;

/**
 * What the native library keeps by number until it is dropped: spillable batches, and parcels,
 * which are batches in memory that another process can open. Any thread may use a number. Errors
 * arrive as from {@link Native}.
 */
public final class Kept {
  private Kept() {}

  /** Keeps an execution's next batch. Gives its number, rows and bytes, or null at the end. */
  public static native long[] next(long execution);

  /** Some columns of a batch, packed: as many rows from {@code first} on as suit one copy. */
  public static native byte[] pack(long batch, int[] columns, int first);

  /**
   * A new batch: rows from {@code first} on, and beside them packed ones from {@code from} on,
   * until either end. Gives its number, rows and bytes.
   */
  public static native long[] beside(long batch, int first, byte[] packed, int from, byte[] types);

  /** Copies rows {@code start} until {@code end} of a batch to a new parcel. */
  public static native long parcelOf(long batch, int start, int end, byte[] shapes);

  /** A parcel of zeroes, with the parts that another process asks for. */
  public static native long emptyParcel(byte[] request);

  /** How to open a parcel, as {@code native/column/src/parcel.rs} describes. */
  public static native byte[] label(long parcel);

  /** Copies a parcel to a new batch. Gives its number, rows and bytes. */
  public static native long[] unwrap(long parcel, byte[] shapes);

  /** Frees a batch or a parcel. Does nothing if it is freed already. */
  public static native void drop(long number);
}
