package io.ferro.jni;

/** What an execution asks of the JVM. Every call comes on the thread that is running it. */
public interface TaskHost {
  /**
   * The slot's next piece of input, or null at its end:
   *
   * <ul>
   *   <li>{@code byte[]}: a packed or a compact batch. Small ones are joined before they are uploaded.
   *   <li>{@link Incoming}: likewise.
   *   <li>{@code Long}: another execution, whose current batch is taken as it is.
   *   <li>{@code long[]}: resident shuffle blocks: the number of the neighbour that has them, or
   *       -1 for this executor; the shuffle id; then a map id, a first partition and an end
   *       partition for each run of blocks.
   *   <li>{@code int[]}: columns of a {@link Kept} batch: the high and the low half of its number,
   *       then each column's position.
   * </ul>
   */
  Object next(int slot);

  /** The same for a piece that may not be needed. An error gives null, and waits for {@link #next}. */
  Object nextAhead(int slot);

  /** The part of the plan that differs from task to task, as the slot's operator describes it. */
  byte[] parameters(int slot);

  /** This JVM's default time zone, as a {@code JvmZone} message. */
  byte[] timeZone();

  /** Takes a part of the file that is being written. */
  void receive(int slot, byte[] part);

  /** The way to a scan's files that are not local, or null if it has none. */
  RemoteFiles remoteFiles(int slot);

  /**
   * Hands a byte range of a scan's split back to Spark's reader. {@link #next} then gives that
   * range's rows, partition columns included, as packed batches until it gives null.
   */
  void readWithSpark(int slot, int split, long start, long length, String reason);

  /**
   * About so many more bytes of a compressed split's text, as whole lines. Null at its end, after
   * which the next call is for another split.
   */
  byte[] readText(int slot, String uri, long start, long length, int bytes);

  /**
   * Has Spark evaluate the slot's expressions on a packed batch. {@link #next} then gives their
   * results as packed batches, which end before the first row that fails.
   */
  void evaluate(int slot, byte[] rows);

  /** Throws what tells Spark that the task has been killed, if it has. */
  void raiseCancelled();

  /** Throws what Spark throws when it evaluates the site's expressions on one packed row. */
  void raiseForRow(int site, byte[] row);

  /** Throws the fetch failure that has Spark compute a map output again. */
  void raiseLostMapOutput(int neighbour, int shuffleId, long mapId, String message);
}
