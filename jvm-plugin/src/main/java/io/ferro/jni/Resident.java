package io.ferro.jni;

import java.nio.ByteBuffer;

/** The ways in which map output on this executor's device gets to other executors. */
public final class Resident {
  private Resident() {}

  public interface Sink {
    /** The buffer is native memory, which is gone after the call. */
    void take(ByteBuffer compactBatch);
  }

  /**
   * Hands over one of so many shares of each partition from {@code start} until {@code end} of a map
   * output. False if this executor does not have it.
   */
  public static native boolean pack(
      int shuffleId, long mapId, int start, int end, int share, int shares, Sink sink);

  /** Serves all map output to the processes of this machine and user that know the secret. */
  public static native void listen(String name, String secret);

  /**
   * Connects to an executor that listens, so that {@link TaskHost#next} can name its blocks by this
   * number. Throws the reason if it cannot.
   */
  public static native void meet(int number, String name, String secret);
}
