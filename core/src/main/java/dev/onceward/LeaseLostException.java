package dev.onceward;

/** The effect may have run, but its lease ran out first. It is not recorded, and may run again. */
public final class LeaseLostException extends OncewardException {
  /** Makes one without a cause. */
  public LeaseLostException(String message) {
    super(message);
  }
}
