package dev.onceward.internal.offset;

import java.util.OptionalLong;

/** Knows where each stream is to be read from. */
public interface Starts {
  /**
   * Returns the offset to read from. All before the first one that it returns counts as done.
   *
   * @param acknowledged up to where the broker has acknowledgements, if it has any
   */
  long startOf(String stream, OptionalLong acknowledged);

  /** Has a source that is not yet open ask this. */
  default void steer(Resumable source) {
    source.told = this;
  }
}
