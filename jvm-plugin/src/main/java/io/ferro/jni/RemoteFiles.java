package io.ferro.jni;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Files that only the JVM can open. Native reader threads call these methods, several at once. */
public interface RemoteFiles {
  File open(String uri) throws IOException;

  /** The places in their file of the rows that a split's marks name, in order. */
  long[] markedRows(String name) throws IOException;

  interface File {
    long length();

    /** A name for these contents that no others at this path have had or will have, or null. */
    String identity();

    /**
     * Fills each target from its position, as one request. They are in order, and are native memory
     * that must not be kept.
     */
    void read(long[] positions, ByteBuffer[] targets) throws IOException;
  }
}
