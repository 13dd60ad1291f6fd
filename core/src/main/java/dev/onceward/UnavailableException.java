package dev.onceward;

import org.jspecify.annotations.Nullable;

/**
 * A service is down, or the connection to it broke before its answer came. Effects may throw this
 * too. Try again when the service is back.
 */
public final class UnavailableException extends OncewardException {
  /** Makes one without a cause. */
  public UnavailableException(String message) {
    super(message);
  }

  /** Makes one with a cause. */
  public UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
