package dev.onceward.internal.offset;

import org.jspecify.annotations.Nullable;

/**
 * A source whose messages have {@linkplain Offset offsets}, and that can start where it is told. As
 * a class, it adds no public method.
 */
public abstract class Resumable {
  @Nullable Starts told;

  protected final @Nullable Starts checkpoints() {
    return told;
  }
}
