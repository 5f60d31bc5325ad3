package io.ferro.jni;

import java.nio.ByteBuffer;

/** A compact batch that is still in its stream. It must be read before the stream's next is asked for. */
public interface Incoming {
  int length();

  /** Fills the buffer, which may be native memory that is gone after the call. */
  void readInto(ByteBuffer all);
}
