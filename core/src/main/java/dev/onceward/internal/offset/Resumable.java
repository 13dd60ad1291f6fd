package dev.onceward.internal.offset;

import java.util.OptionalLong;

/**
 * A source whose messages have {@linkplain Offset offsets}, and that can start where it is told.
 */
public interface Resumable {
  /** Knows where each stream is to be read from. */
  interface Starts {
    /**
     * Returns the offset to read from. All before the first one that it returns counts as done.
     *
     * @param acknowledged up to where the broker has acknowledgements, if it has any
     */
    long startOf(String stream, OptionalLong acknowledged);
  }

  /** Is called before the source is opened. */
  void resumeFrom(Starts starts);
}
