package dev.onceward;

import org.jspecify.annotations.Nullable;

/** The root of Onceward's exceptions. Whichever one is thrown, do not acknowledge the message. */
public class OncewardException extends RuntimeException {
  /** Makes one without a cause. */
  public OncewardException(String message) {
    super(message);
  }

  /** Makes one with a cause. */
  public OncewardException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
