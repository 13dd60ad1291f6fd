package dev.onceward;

import org.jspecify.annotations.Nullable;

/**
 * The key took effect with another fingerprint, or without the stored value that {@link Inbox#call}
 * needs. Trying again will not help.
 */
public final class ConflictException extends OncewardException {
  /** Makes one without a cause. */
  public ConflictException(String message) {
    super(message);
  }

  /** Makes one with a cause. */
  public ConflictException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
