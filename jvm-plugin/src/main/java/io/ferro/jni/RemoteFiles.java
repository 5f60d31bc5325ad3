package io.ferro.jni;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Files that only Hadoop can open. Native reader threads call these methods, several at once. */
public interface RemoteFiles {
  File open(String uri) throws IOException;

  interface File {
    long length();

    /** A name for these contents that no others at this path have had or will have, or null. */
    String identity();

    /** Fills {@code target}, which is native memory and must not be kept. */
    void readFully(long position, ByteBuffer target) throws IOException;

    void close() throws IOException;
  }
}
