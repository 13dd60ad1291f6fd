package dev.onceward;

import org.jspecify.annotations.Nullable;

/** For effects to throw: the message's predecessor has not come yet. Nothing is recorded. */
public final class TooEarlyException extends OncewardException {
  /** Makes one without a cause. */
  public TooEarlyException(String message) {
    super(message);
  }

  /** Makes one with a cause. */
  public TooEarlyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
