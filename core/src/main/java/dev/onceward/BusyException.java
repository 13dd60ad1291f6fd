package dev.onceward;

import org.jspecify.annotations.Nullable;

/** Another owner is at work on the key, or the wait for it ran out. Try again later. */
public final class BusyException extends OncewardException {
  /** Makes one without a cause. */
  public BusyException(String message) {
    super(message);
  }

  /** Makes one with a cause. */
  public BusyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
