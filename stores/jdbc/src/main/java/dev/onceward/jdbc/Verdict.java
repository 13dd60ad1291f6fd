package dev.onceward.jdbc;

import dev.onceward.ConflictException;
import dev.onceward.TooEarlyException;

/** What a guard did, or why it did nothing. Only {@link #APPLIED} has changed anything. */
public enum Verdict {
  /** The write took effect. */
  APPLIED,
  /** The row is already as this message would leave it. */
  DUPLICATE,
  /** The row has moved past this message. */
  STALE,
  /** A message that must come before this one has not come yet. */
  TOO_EARLY,
  /** The state machine has no such way, or the total would fall below its floor. */
  NOT_ALLOWED,
  /** The row does not exist, or not yet. */
  NO_SUCH_ROW;

  /**
   * Returns whether the write took effect, and throws if the message is not settled. Call it in an
   * inbox's effect, where returning records the message as done.
   *
   * @throws TooEarlyException for {@link #TOO_EARLY} and {@link #NO_SUCH_ROW}, so that a processor
   *     lets the message wait
   * @throws ConflictException for {@link #NOT_ALLOWED}, so that it is a dead letter at once
   */
  public boolean orThrow() {
    return switch (this) {
      case APPLIED -> true;
      case DUPLICATE, STALE -> false;
      case TOO_EARLY ->
          throw new TooEarlyException("The message that comes before this one is still missing.");
      case NO_SUCH_ROW ->
          throw new TooEarlyException("The row that this message changes does not exist yet.");
      case NOT_ALLOWED ->
          throw new ConflictException("The row's state or total does not allow this message.");
    };
  }
}
