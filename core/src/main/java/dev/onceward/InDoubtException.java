package dev.onceward;

/** An earlier run crashed or threw in hold mode. The key waits for {@link LeasedInbox#resolve}. */
public final class InDoubtException extends OncewardException {
  /** Makes one without a cause. */
  public InDoubtException(String message) {
    super(message);
  }
}
